"""Plans with the settings that they are judged by. Nothing else analyses a plan or runs a rule."""

from dataclasses import dataclass, replace
from functools import cached_property

from explainer.findings import Finding
from explainer.ir import Plan
from explainer.properties import Analysis
from explainer.wording.operators import short_statement
from explainer.wording.properties import headline
from explainer.wording.text import location
from explainer.workload.policy import Policy
from explainer.workload.privacy import Privacy
from explainer.workload.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class CheckedPlan:
    """A plan of the workload. It is analysed and checked when that is first asked for."""

    plan: Plan
    policy: Policy
    file: str | None = None
    number: int = 1

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(self.plan)

    @cached_property
    def all_findings(self) -> list[Finding]:
        return self.policy.findings(self.analysis)

    @property
    def findings(self) -> list[Finding]:
        return [finding for finding in self.all_findings if not finding.counted_only]

    @property
    def unverified(self) -> int:
        return sum(finding.unverified for finding in self.all_findings)

    @property
    def unverified_of_note(self) -> int:
        """Without the checks on an order that one process, reading its own sorts, has no way to lose."""
        is_serial = self.analysis.is_parallel is False
        idle = (item for item in self.all_findings if item.counted_only and item.rule == "unordered-input")
        return self.unverified - (len([*idle]) if is_serial else 0)

    @property
    def title(self) -> str:
        return f"{location(self.file, self.plan.line)}  {headline(self.analysis)}"

    def statement(self, width: int) -> str:
        return short_statement(self.plan, width)

    def findings_by_operator(self) -> dict[int, list[Finding]]:
        """The gravest first."""
        marks: dict[int, list[Finding]] = {}
        for finding in self.findings:
            marks.setdefault(finding.operator, []).append(finding)
        return marks


class Workload:
    def __init__(self, settings: Settings | None = None, privacy: Privacy | None = None) -> None:
        self.settings = settings or Settings()
        self.privacy = privacy or Privacy()

    def take(self, plan: Plan, file: str | None = None, number: int = 1) -> CheckedPlan:
        """As it was read. Overrides go by the real file and statement."""
        return CheckedPlan(plan, self.settings.policy(file, plan), file, number)

    def masked(self, checked: CheckedPlan) -> CheckedPlan:
        """As it may be shown."""
        if not self.privacy.masks:
            return checked
        return replace(
            checked, plan=self.privacy.plan(checked.plan), file=checked.file and self.privacy.file(checked.file)
        )
