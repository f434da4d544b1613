"""Findings for people: with their paths, or one line each for editors and grep."""

from explainer.ascii import WIDTH, paint, wrap
from explainer.findings import Finding
from explainer.output.style import Style
from explainer.rules.regression import plan_regression
from explainer.wording.text import location, shortened
from explainer.workload.outcome import Outcome

_LONGEST_LABEL = 50


def write_text(outcome: Outcome, style: Style) -> str:
    blocks = ["\n".join(finding_lines(file, finding, style.colour, style.width)) for file, finding in outcome.findings]
    return "\n\n".join([*blocks, outcome.summary()]) + "\n"


def tag(finding: Finding) -> str:
    return f"{finding.level}[{finding.rule}]"


def finding_lines(
    file: str | None, finding: Finding, colour: bool, width: int = WIDTH, number: str = "", located: bool = True
) -> list[str]:
    lines = wrap(finding.message, f"{number}{tag(finding)}: ", "    ", width)
    lines[0] = lines[0].replace(tag(finding), paint(tag(finding), finding.level, colour), 1)
    lines += [f"  --> {location(file, finding.line)}"] * located
    labels = [
        f"{'   ' * (depth - 1)}{'`- ' * bool(depth)}{shortened(step.label, _LONGEST_LABEL)}"
        for depth, step in enumerate(finding.path)
    ]
    for step, label in zip(finding.path, labels, strict=True):
        id = "" if step.operator is None else step.operator
        lines.append(f"  {id:>4}  {label:<{max(map(len, labels))}}   {step.remark}".rstrip())
    lines += wrap(finding.advice, "  help: ", "        ", width) if finding.advice else []
    return lines + [f"   try: {command}" for command in ready_commands(finding)]


def ready_commands(finding: Finding) -> list[str]:
    """Each for one line, with its terminator. The guard's is for a shell."""
    return [command + ";" * (finding.rule != plan_regression.name) for command in finding.commands]


def write_concise(outcome: Outcome, style: Style) -> str:
    return "".join(
        f"{location(file, finding.line)}: {paint(tag(finding), finding.level, style.colour)} {finding.message}\n"
        for file, finding in outcome.findings
    )
