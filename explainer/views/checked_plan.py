"""What a view is given."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from explainer.ascii import WIDTH
from explainer.findings import Finding
from explainer.properties import Analysis
from explainer.reports.report import Problem
from explainer.reports.text import location
from explainer.wording.operators import short_statement
from explainer.wording.properties import headline


class CheckedPlan(NamedTuple):
    analysis: Analysis
    all_findings: list[Finding]
    file: str | None = None
    number: int = 1

    @property
    def findings(self) -> list[Finding]:
        return [finding for finding in self.all_findings if not finding.counted_only]

    @property
    def unverified(self) -> int:
        return sum(finding.unverified for finding in self.all_findings)

    @property
    def title(self) -> str:
        return f"{location(self.file, self.analysis.plan.line)}  {headline(self.analysis)}"

    def statement(self, width: int) -> str:
        return short_statement(self.analysis.plan, width)

    def findings_by_operator(self) -> dict[int, list[Finding]]:
        """The gravest first."""
        marks: dict[int, list[Finding]] = {}
        for finding in self.findings:
            marks.setdefault(finding.operator, []).append(finding)
        return marks


class Style(NamedTuple):
    colour: bool = False
    details: bool = False
    problems: Sequence[Problem] = ()
    width: int = WIDTH
    masked: bool = False  # The plans have lost their literals.
    renamed: bool = False  # Their names are stand-ins.


def joined(blocks: Iterable[Iterable[str]]) -> str:
    """Blocks of lines, with an empty line between them."""
    return "\n".join("".join(f"{line}\n" for line in block) for block in blocks)
