"""What `check --against` says of a file, given the plans that it had."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from explainer import sql
from explainer.compare.pairing import is_another_statement
from explainer.compare.reads import moved_tables
from explainer.compare.shape import steady_name
from explainer.findings import Finding, Level
from explainer.ir import Plan
from explainer.wording.text import listed, shortened
from explainer.workload import CheckedPlan, Workload
from explainer.workload.comparison import PlanDiff, masked

_MAX_CAUSES = 2
_WHERE_TO_ACCEPT = (
    "in pyproject.toml the key goes under [tool.explainer]; SKIP=explainer-regressions skips the hook once"
)


class GuardVerdict(NamedTuple):
    plan: Plan  # The plan that the finding is reported on.
    level: Level
    message: str
    advice: str = ""
    commands: tuple[str, ...] = ()
    is_unverified: bool = False
    is_welcome: bool = False  # An improvement or an accepted change, which never fails a run.


class Guard(NamedTuple):
    workload: Workload
    revision: str
    pin_command: Callable[[Plan], str | None]

    def verdicts(self, changes: Sequence[PlanDiff], has_failed: Callable[[Plan], bool]) -> Iterator[GuardVerdict]:
        """`has_failed` tells whether a plan is gone because its statement no longer compiles."""
        plans = [change.new for change in changes if change.new]
        has_lost_all = len(plans) == 1 and not any(change.old and change.new for change in changes)
        for change in changes:
            old, new = change.old, change.new
            if old and new and len(changes) == 1 and is_another_statement(old, new):
                yield self._lost(old, new, _REPLACED)
            elif old and new:
                yield from self._changed(masked(change, self.workload), old, new)
            elif old and ((is_failed := has_failed(old)) or has_lost_all):
                yield self._lost(old, plans[0] if plans else old, _FAILED if is_failed else _REPLACED)
            elif old:
                yield GuardVerdict(plans[0] if plans else old, Level.NOTE, self._is_gone(old))

    def _is_gone(self, old: Plan) -> str:
        statement = shortened(sql.template(self.workload.privacy.plan(old).statement or ""), 60)
        return f"the plan on line {old.line} at {self.revision} is gone ({statement or 'statement not shown'})"

    def _lost(self, old: Plan, place: Plan, why: tuple[str, str]) -> GuardVerdict:
        objects = sorted(steady_name(item) for operator in old.operators.values() for item in operator.objects)
        about = sql.fingerprint(sql.plain_template(old.statement)) if old.statement else " ".join(objects)
        id = sha256(f"lost\n{about}".encode(errors="backslashreplace")).hexdigest()[:10]
        message = f"{self._is_gone(old)}, and {why[0]}"
        if id in self.workload.settings.accept:
            return GuardVerdict(place, Level.NOTE, f"{message} (accepted)", is_welcome=True)
        return GuardVerdict(place, Level.ERROR, f"{message}. {_how_to_accept(id)}", why[1])

    def _changed(self, change: PlanDiff, old: Plan, new: Plan) -> Iterator[GuardVerdict]:
        causes = listed([str(cause) for cause in change.causes[:_MAX_CAUSES]])
        cause = f" Likely cause: {causes}." if causes else ""
        if change.regressions and change.id not in self.workload.settings.accept:
            what = "a further section of this statement is worse" if change.is_further_section else "worse"
            message = (
                f"{what} than at {self.revision}: {' '.join(change.regressions)}{cause} {_how_to_accept(change.id)}"
            )
            # The command needs the file's real name.
            command = None if self.workload.privacy.renames else self.pin_command(old)
            way = "pin it" if command else "give its text to explainer show --format pin"
            advice = f"{_WHERE_TO_ACCEPT}; to get the old plan back, {way}"
            yield GuardVerdict(new, Level.ERROR, message, advice, (command,) if command else ())
        elif change.entries or change.regressions:
            remark = " (accepted)" if change.regressions else " (for the better)" if change.is_better else ""
            what = "the statement has gained a section" if change.is_further_section else "the shape changed"
            message = f"{what} since {self.revision}{remark}: {' '.join(change.sentences[:3])}"
            yield GuardVerdict(new, Level.NOTE, message, is_welcome=bool(remark))
        if change.remarks:
            remarks = " ".join(change.remarks) + ("" if change.entries else cause)
            yield GuardVerdict(new, Level.NOTE, f"since {self.revision}: {remarks}")
        if change.not_compared:
            advice = "capture the whole plan, in the same form as the old one"
            yield GuardVerdict(
                new, Level.NOTE, f"since {self.revision}: {change.not_compared}", advice, is_unverified=True
            )


_FAILED = ("its explain now fails", "fix the statement or its objects, and explain it again")
_REPLACED = (
    "the file's only plan is now that of an unrelated statement",
    "see whether EXPLAIN failed: db2exfmt -1 then writes the statement that was explained before",
)


def _how_to_accept(id: str) -> str:
    return f'If this is intended, add accept = ["{id}"] to explainer.toml and commit it with the plan.'


def old_notes(old: CheckedPlan, new: CheckedPlan) -> Iterator[Finding]:
    """The new plan's notes that the old one has too."""
    moved = moved_tables(*({use.name for use in side.analysis.table_uses} for side in (old, new)))
    subjects = (old.subject_of(finding) for finding in old.all_findings if finding.level is Level.NOTE)
    had = Counter((rule, *sorted(moved.get(table, table) for table in tables)) for rule, *tables in subjects)
    for finding in new.all_findings:
        subject = new.subject_of(finding)
        if finding.level is Level.NOTE and had[subject]:
            had[subject] -= 1
            yield finding
