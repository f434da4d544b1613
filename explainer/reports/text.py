"""Findings with their paths, for people."""

from explainer.ascii import WIDTH, paint, printable, wrap, wrap_sql
from explainer.findings import Finding
from explainer.reports.report import Report
from explainer.rules.verify.plan_regression import plan_regression
from explainer.wording.text import shortened

_LONGEST_LABEL = 50


def write(report: Report, colour: bool) -> str:
    blocks = ["\n".join(finding_lines(file, finding, colour, report.width)) for file, finding in report.findings]
    return "\n\n".join([*blocks, report.summary()]) + "\n"


def location(file: str | None, line: int | None) -> str:
    if file is None:
        return f"line {line}"
    return f"{printable(file)}:{line}" if line else printable(file)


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
    if finding.rule == plan_regression.name:  # Its command is for a shell, where a line break would end it.
        return lines + [f"   try: {command}" for command in finding.commands]
    return lines + [line for command in finding.commands for line in wrap_sql(command, "   try: ", "          ", width)]
