"""Hold files against their versions at a git revision."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from explainer import sql
from explainer.cli.git import Commit, recorded_commit, repository_of
from explainer.cli.versions import Earlier, earlier_version, effective_revision
from explainer.dialects import DIALECTS
from explainer.errors import UsageError
from explainer.findings import Finding, Level, help_with_commands
from explainer.ir import Plan
from explainer.rules.verify.plan_regression import plan_regression
from explainer.wording.text import shortened
from explainer.workload import CheckedPlan, Workload
from explainer.workload.comparison import PlanDiff, compare, masked
from explainer.workload.policy import Policy


class _Verdict(NamedTuple):
    plan: Plan
    level: Level
    message: str
    advice: str = ""
    commands: tuple[str, ...] = ()


class History:
    def __init__(self, files: list[str], revision: str, pushed: Commit | None, workload: Workload) -> None:
        settings, privacy = workload.settings, workload.privacy
        self._workload = workload
        revision = effective_revision(revision)
        self.revision = privacy.revision(revision)
        self._pushed = pushed
        self._settings = settings
        self._privacy = privacy
        repositories: set[Path] = set()
        for file in files:
            with suppress(UsageError):  # Told when that file is judged.
                repositories.add(repository_of(file))
        self._commits = {top: recorded_commit(top, revision) for top in repositories}

    def judge(self, file: str, plans: list[CheckedPlan], counts: Counter[str]) -> Iterator[tuple[Policy, Finding]]:
        """Also counts the plans that were compared, have changed or are new."""
        commit = self._commits[repository_of(file)]
        earlier = (
            earlier_version(commit, self._pushed, file, [checked.plan for checked in plans], self._settings.encoding)
            if commit
            else None
        )
        if earlier is None:
            counts["new"] += len(plans)
            return
        for plan, level, message, advice, commands in self._verdicts(file, earlier, plans, counts):
            policy = self._settings.policy(file, plan)
            if plan_regression.name not in policy.ignore:
                help = help_with_commands(advice or plan_regression.remedy_for(DIALECTS[plan.dialect]), commands)
                yield policy, Finding(plan_regression.name, level, plan.root, plan.line, message, help, (), commands)

    def _verdicts(
        self, file: str, earlier: Earlier, plans: list[CheckedPlan], counts: Counter[str]
    ) -> Iterator[_Verdict]:
        for error in earlier.reading.errors:
            reason = self._privacy.message(str(error))
            yield _Verdict(plans[0].plan, Level.NOTE, f"at {self.revision}, {reason}; that plan is not compared")
        for change in compare(
            [self._workload.take(plan, file) for plan in earlier.reading.plans], plans, earlier.same_file
        ):
            counts["new"] += change.old is None
            if change.old and change.new:
                counts["compared"] += 1
                counts["changed"] += bool(change)
                if change:
                    yield self._changed(change.new, masked(change, self._workload), earlier, change.old)
            elif change.old:
                gone = self._privacy.plan(change.old)
                statement = shortened(sql.template(gone.statement or ""), 60) or "statement not shown"
                message = f"the plan on line {change.old.line} at {self.revision} is gone ({statement})"
                yield _Verdict(plans[0].plan, Level.NOTE, message)

    def _changed(self, plan: Plan, change: PlanDiff, earlier: Earlier, old: Plan) -> _Verdict:
        if not change.regressions or change.id in self._settings.accept:
            accepted = " (accepted)" if change.regressions else ""
            message = f"the shape changed since {self.revision}{accepted}: {' '.join(change.sentences[:3])}"
            return _Verdict(plan, Level.NOTE, message)
        message = (
            f"worse than at {self.revision}: {' '.join(change.regressions)} If this is intended, add "
            f'accept = ["{change.id}"] to explainer.toml and commit it with the plan.'
        )
        advice = "in pyproject.toml the key goes under [tool.explainer]; SKIP=explainer-regressions skips the hook once"
        # The command needs the file's real name.
        command = None if self._privacy.renames else earlier.pin_command(old, self._settings.encoding)
        if command is None:
            advice += "; to get the old plan back, give its text to explainer show --format pin"
            return _Verdict(plan, Level.ERROR, message, advice)
        return _Verdict(plan, Level.ERROR, message, f"{advice}; to get the old plan back, pin it", (command,))
