"""The result of a run: its findings, and what could not be read."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from explainer.findings import Finding, Level
from explainer.read import Reading
from explainer.rules.rule import Rule
from explainer.wording.text import counted

if TYPE_CHECKING:
    from explainer.workload.digest import Digest
    from explainer.workload.measurements import PlanIdentity


class Problem(NamedTuple):
    """A file or a plan that could not be read."""

    file: str
    line: int | None
    message: str


class FileNotice(Problem):
    """Something to know about a file, which leaves the exit status alone."""


@dataclass(slots=True)
class Outcome:
    findings: list[tuple[str, Finding]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notices: list[Problem] = field(default_factory=list)
    # plans, unverified, failing, failed_explains, passed_over and, against a revision, compared, changed and new.
    counts: Counter[str] = field(default_factory=Counter)
    digests: "list[Digest]" = field(default_factory=list)
    candidates: "list[PlanIdentity]" = field(default_factory=list)  # For the rows of metrics.
    catalog_fits: set[tuple[str, bool]] = field(default_factory=set)  # Its file, and whether it knew a plan's table.
    # The catalog of its plan, and its schema and name, none of them masked.
    used_indexes: set[tuple[str, str, str]] = field(default_factory=set)
    revision: str | None = None
    house_rules: list[Rule] = field(default_factory=list)

    @property
    def problems_and_notices(self) -> list[Problem]:
        return self.problems + self.notices

    def add(self, other: "Outcome") -> None:
        self.findings += other.findings
        self.problems += other.problems
        self.notices += other.notices
        self.digests += other.digests
        self.candidates += other.candidates
        self.catalog_fits |= other.catalog_fits
        self.used_indexes |= other.used_indexes
        self.counts.update(other.counts)

    def add_reading(self, file: str, reading: Reading) -> None:
        self.problems += [Problem(file, error.line, error.message) for error in reading.errors]
        self.notices += [FileNotice(file, notice.line, notice.message) for notice in reading.notices]
        self.counts["failed_explains"] += sum(notice.failed_explain for notice in reading.notices)

    @property
    def passed_over(self) -> list[Problem]:
        """The notice of skipped files, for an HTML page, whose reader does not see the terminal."""
        count = self.counts["passed_over"]
        message = f"{counted(count, 'file')} passed over; name them, or add their ending to the setting 'include'"
        return [FileNotice("folders", None, message)] if count else []

    def summary(self) -> str:
        parts = [tally([finding for _, finding in self.findings])]
        if self.counts["unverified"]:
            parts.append(f"{counted(self.counts['unverified'], 'check')} not made")
        if self.problems:
            parts.append(f"{counted(len(self.problems), 'input')} not read")
        if self.counts["failed_explains"]:
            parts.append(f"{counted(self.counts['failed_explains'], 'explain')} failed")
        if self.counts["passed_over"]:
            parts.append(f"{counted(self.counts['passed_over'], 'file')} passed over")
        text = f"{counted(self.counts['plans'], 'plan')} checked: {'; '.join(parts)}."
        if self.revision is None:
            return text
        new = f", {self.counts['new']} new" if self.counts["new"] else ""
        compared = counted(self.counts["compared"], "plan")
        old = f" Not counted, since {self.revision} has them too: {counted(self.counts['old_notes'], 'note')}."
        text += f" {compared} compared with {self.revision}: {self.counts['changed']} changed{new}."
        return text + old if self.counts["old_notes"] else text


def tally(findings: list[Finding]) -> str:
    levels = Counter(finding.level for finding in findings)
    return ", ".join(counted(levels[level], level) for level in Level if levels[level]) or "no findings"
