"""Findings for people: with their paths, or one line each for editors and grep."""

from explainer.ascii import WIDTH, paint, wrap
from explainer.findings import Finding
from explainer.output.style import Style
from explainer.rules.regression import plan_regression
from explainer.wording.text import location, shortened
from explainer.workload.outcome import Outcome

_MAX_LABEL_LENGTH = 50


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
    if located:
        lines.append(f"  --> {location(file, finding.line)}")
    labels = [
        f"{'   ' * (depth - 1)}{'`- ' if depth else ''}{shortened(step.label, _MAX_LABEL_LENGTH)}"
        for depth, step in enumerate(finding.path)
    ]
    for step, label in zip(finding.path, labels, strict=True):
        id = "" if step.operator is None else step.operator
        lines.append(f"  {id:>4}  {label:<{max(map(len, labels))}}   {step.remark}".rstrip())
    lines += wrap(finding.advice, "  help: ", "        ", width) if finding.advice else []
    return lines + [f"   try: {command}" for command in ready_commands(finding)]


def ready_commands(finding: Finding) -> list[str]:
    """Ready to paste: SQL gets a semicolon, and the guard's shell command does not."""
    terminator = "" if finding.rule == plan_regression.name else ";"
    return [command + terminator for command in finding.commands]


def write_concise(outcome: Outcome, style: Style) -> str:
    return "".join(
        f"{location(file, finding.line)}: {paint(tag(finding), finding.level, style.colour)} {finding.message}\n"
        for file, finding in outcome.findings
    )
