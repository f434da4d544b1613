"""Hold files against their versions at a git revision."""

from collections import Counter
from collections.abc import Iterator

from explainer import sql
from explainer.cli.git import baselines, earlier_version, effective_revision
from explainer.cli.privacy import Privacy
from explainer.cli.settings import Settings
from explainer.compare.changes import PlanDiff, diff_plans
from explainer.dialects import DIALECTS
from explainer.errors import UsageError
from explainer.findings import Finding, Level
from explainer.ir import Plan
from explainer.policy import Policy
from explainer.rules.verify.plan_regression import plan_regression
from explainer.wording.text import shortened


class History:
    def __init__(self, files: list[str], revision: str, settings: Settings, privacy: Privacy) -> None:
        self.revision = effective_revision(revision)
        self._baselines = baselines(files, self.revision)
        self._settings = settings
        self._privacy = privacy

    def judge(self, file: str, plans: list[Plan], counts: Counter[str]) -> Iterator[tuple[Policy, Finding]]:
        """Also counts the plans that were compared, have changed or are new."""
        if file not in self._baselines:
            raise UsageError("--against needs a git repository, and this file is not in one")
        earlier = earlier_version(self._baselines[file], file, plans, self._settings.encoding)
        old, errors = (earlier.reading.plans, earlier.reading.errors) if earlier else ([], [])
        verdicts = [
            (plans[0], Level.NOTE, f"at {self.revision}, {reason}; that plan is not compared", "")
            for reason in map(self._privacy.message, map(str, errors))
        ]
        for change in diff_plans(old, plans, bool(earlier and earlier.same_path)).plans:
            counts["new"] += change.old is None
            if change.old and change.new:
                counts["compared"] += 1
                counts["changed"] += bool(change)
                if change:
                    verdicts.append((change.new, *self._verdict(self._privacy.change(change))))
            elif change.old:
                gone = self._privacy.plan(change.old)
                statement = shortened(sql.template(gone.statement or ""), 60) or "statement not shown"
                message = f"the plan on line {change.old.line} at {self.revision} is gone ({statement})"
                verdicts.append((plans[0], Level.NOTE, message, ""))
        for plan, level, message, help in verdicts:
            policy = self._settings.policy(file, plan)
            if plan_regression.name not in policy.ignore:
                help = help or plan_regression.remedies[DIALECTS[plan.dialect]]
                yield policy, Finding(plan_regression.name, level, plan.root, plan.line, message, help)

    def _verdict(self, change: PlanDiff) -> tuple[Level, str, str]:
        if change.regressions and change.id not in self._settings.accept:
            message = (
                f"worse than at {self.revision}: {' '.join(change.regressions)} If this is intended, add "
                f'accept = ["{change.id}"] to explainer.toml and commit it with the plan.'
            )
            help = (
                "in pyproject.toml the key goes under [tool.explainer]; SKIP=explainer-regressions skips the hook once"
            )
            return Level.ERROR, message, help
        accepted = " (accepted)" if change.regressions else ""
        return (
            Level.NOTE,
            f"the shape changed since {self.revision}{accepted}: {' '.join(change.sentences[:3])}",
            "",
        )
