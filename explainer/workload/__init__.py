"""Plans with the settings that they are judged by. Nothing else analyses a plan or runs a rule."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from explainer.dialects import DB2
from explainer.findings import Finding
from explainer.ir import Plan
from explainer.properties import Analysis
from explainer.wording.operators import short_statement
from explainer.wording.properties import headline
from explainer.wording.text import location
from explainer.workload.policy import Policy
from explainer.workload.privacy import Privacy
from explainer.workload.settings import Settings

if TYPE_CHECKING:
    from explainer.ir.objects import IndexActivity, TableActivity
    from explainer.workload.activity import Counters
    from explainer.workload.facts import KnownTables
    from explainer.workload.measurements import Measurements


@dataclass(frozen=True, eq=False, repr=False)
class CheckedPlan:
    """A plan of the workload. It is analysed and checked when that is first asked for."""

    plan: Plan
    policy: Policy
    file: str | None = None
    number: int = 1
    catalog_file: str = ""  # One for all the catalogs of a database.
    real: "CheckedPlan | None" = None  # Where this one has stand-ins for its names.

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(self.plan)

    @cached_property
    def all_findings(self) -> list[Finding]:
        return self.policy.findings(
            self.analysis, self.real.analysis if self.real and self.policy.requirements else None
        )

    @property
    def findings(self) -> list[Finding]:
        return [finding for finding in self.all_findings if not finding.counted_only]

    @property
    def unverified(self) -> int:
        return sum(finding.unverified for finding in self.all_findings)

    @property
    def unverified_of_note(self) -> int:
        """The checks not made, less those on order in a serial plan, where nothing can disturb a sorted stream."""
        is_serial = self.analysis.is_parallel is False
        idle = (item for item in self.all_findings if item.counted_only and item.rule == "unordered-input")
        return self.unverified - (len([*idle]) if is_serial else 0)

    @property
    def title(self) -> str:
        return f"{location(self.file, self.plan.line)}  {headline(self.analysis)}"

    def statement(self, width: int) -> str:
        return short_statement(self.plan, width)

    @property
    def matched_patterns(self) -> list[str]:
        """The patterns of house rules that fit this plan, for `Workload.unmatched_patterns`."""
        if not self.policy.requirements:
            return []
        from explainer.rules.house.checks import readers

        applying = self.policy.requirements
        tables = [f"table {item.name}" for item in applying if any(readers(item, self.analysis).values())]
        return [*(f"files {item.name}" for item in applying), *tables]

    def subject_of(self, finding: Finding) -> tuple[str, ...]:
        """What a finding is about, in terms that another plan of the statement has too."""
        if finding.counted_only:  # Every join of a deep plan can have one, and each spans those below it.
            return (finding.rule,)
        analysis = self.analysis
        span = analysis.structure.span(finding.operator) if finding.operator != analysis.root.id else range(0)
        operators = analysis.operators[span.start : span.stop]
        uses = (analysis.use_at.get(operator.id) for operator in operators)
        tables = {use.name for use in uses if use} | {str(item) for op in operators if op.ship for item in op.objects}
        return finding.rule, *sorted(tables | {str(fix.table) for fix in finding.fixes if not span})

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
        self.facts: dict[str | None, tuple[KnownTables | None, Measurements | None]] = {}  # By a plan's file.
        self.table_activity: dict[str | None, Counters[TableActivity]] = {}  # By a plan's file too.
        self.index_activity: dict[str | None, Counters[IndexActivity]] = {}
        self.left_over: set[str] = set()  # Files of an earlier capture.
        self.piped: dict[str, bytes] = {}  # Inputs that are needed twice, and can be read only once.

    def take(self, plan: Plan, file: str | None = None, number: int = 1) -> CheckedPlan:
        """The plan, not yet masked, since overrides in the settings match the real file and statement."""
        tables, measurements = self.facts.get(file, (None, None))
        plan = tables.added_to(plan) if tables and plan.dialect == DB2.name else plan
        if file in self.table_activity and plan.dialect == DB2.name:
            from explainer.workload.activity import with_activity

            plan = with_activity(plan, self.table_activity[file])
        if file in self.left_over:
            plan = replace(plan, is_left_over=True)
        elif measurements:
            plan = measurements.added_to(plan, file)
        return CheckedPlan(plan, self.settings.policy(file, plan), file, number, tables.same_as if tables else "")

    def unmatched_patterns(self, matched: Container[str]) -> Iterator[str]:
        for item in self.settings.requirements:
            keys = (key for key in ("files", "table") if getattr(item, key) and f"{key} {item.name}" not in matched)
            yield from (
                f"the house rule {item.name} checked nothing: no plan matches its '{key}'" for key in [*keys][:1]
            )

    def masked(self, checked: CheckedPlan) -> CheckedPlan:
        """With --redact or --anonymize applied."""
        if not self.privacy.masks:
            return checked
        plan, file = self.privacy.plan(checked.plan), checked.file and self.privacy.file(checked.file)
        catalog_file = checked.catalog_file and self.privacy.file(checked.catalog_file)
        real = checked if self.privacy.renames else None
        return replace(checked, plan=plan, file=file, catalog_file=catalog_file, real=real)
