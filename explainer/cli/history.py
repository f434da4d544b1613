"""Compare files with their versions at a git revision."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from explainer.cli.files import export_files
from explainer.cli.git import Commit, recorded_commit, removed_since, repository_of
from explainer.cli.sections import SiblingSections
from explainer.cli.versions import Earlier, earlier_version, effective_revision
from explainer.dialects import DIALECTS
from explainer.errors import UsageError
from explainer.findings import Finding, Level, help_with_commands
from explainer.ir import Plan
from explainer.read.decoding import decode
from explainer.rules.regression import plan_regression
from explainer.workload import CheckedPlan, Workload
from explainer.workload.comparison import PlanDiff, compare
from explainer.workload.guard import Guard, GuardVerdict, old_notes
from explainer.workload.policy import Policy


class Judgement(NamedTuple):
    findings: list[tuple[Policy, Finding]]
    old_notes: set[tuple[str, int, int]]  # The rule, operator and line of each that the old version had too.
    welcome: set[str]  # The messages on accepted changes, and on those for the better.


class GitHistory:
    def __init__(self, files: list[str], revision: str, pushed: Commit | None, workload: Workload) -> None:
        settings, privacy = workload.settings, workload.privacy
        self._workload = workload
        revision = effective_revision(revision)
        self.revision = privacy.revision(revision)
        self._pushed = pushed
        self._sections = SiblingSections(files, pushed, workload)
        self._settings = settings
        self._privacy = privacy
        repositories: set[Path] = set()
        for file in files:
            with suppress(UsageError):  # Reported when that file is checked.
                repositories.add(repository_of(file))
        self._commits = {top: recorded_commit(top, revision) for top in repositories}

    def judge(self, file: str, plans: list[CheckedPlan], counts: Counter[str]) -> Judgement:
        """Also counts the plans that were compared, have changed or are new."""
        commit, encoding = self._commits[repository_of(file)], self._settings.encoding
        compared = self._compare(commit, file, plans) if commit else []
        versions = {id(change.old): earlier for change, earlier in compared if earlier}
        if not versions:
            counts["new"] += len(plans)
            return Judgement([], set(), set())
        changes = [change for change, _ in compared]
        pairs = [(change.before, change.after) for change in changes if change.before and change.after]
        counts["new"] += sum(change.old is None for change in changes)
        counts["compared"] += len(pairs)
        counts["changed"] += sum(bool(change.old and change.new and change) for change in changes)
        guard = Guard(self._workload, self.revision, lambda plan: versions[id(plan)].pin_command(plan, encoding))
        by_path = {earlier.path: earlier for earlier in versions.values()}
        failed = counts["failed_explains"]
        unread = (
            GuardVerdict(
                item.plan,
                Level.NOTE,
                f"at {self.revision}, {self._privacy.message(str(error))}; that plan is not compared",
            )
            for earlier in by_path.values()
            for error in earlier.reading.errors
            for item in plans[:1]
        )
        verdicts = [*unread, *guard.verdicts(changes, lambda plan: failed > 0 or self._still_holds(file, plan))]
        findings = [self._finding(file, verdict) for verdict in verdicts]
        counts.update(f"compared with {path}" for path in by_path)
        told = (item for old, new in pairs if new.policy.fail_on is Level.NOTE for item in old_notes(old, new))
        return Judgement(
            [(policy, finding) for policy, finding in findings if plan_regression.name not in policy.ignore],
            {(item.rule, item.operator, item.line) for item in told},
            {verdict.message for verdict in verdicts if verdict.is_welcome},
        )

    def _compare(self, commit: Commit, file: str, plans: list[CheckedPlan]) -> list[tuple[PlanDiff, Earlier | None]]:
        """Each change, with the version that it is from."""
        if sections := self._sections.changes(commit, file):
            return sections
        earlier = earlier_version(commit, self._pushed, file, [item.plan for item in plans], self._settings.encoding)
        if not earlier:
            return []
        old = [self._workload.take(plan, file) for plan in earlier.reading.plans]
        return [(change, earlier) for change in compare(old, plans, earlier.same_file)]

    def _still_holds(self, file: str, plan: Plan) -> bool:
        """Whether a transcript still has the plan's statement, and an error right after it."""
        if self._pushed or not plan.statement or export_files(file):
            return False
        text = decode(Path(file).read_bytes(), self._settings.encoding).text
        squeezed, statement = ("".join(part.replace("\n+>", "").split()).casefold() for part in (text, plan.statement))
        return f"{statement};***error" in squeezed

    def deleted_files(self, folder: str, counts: Counter[str]) -> Iterator[tuple[str, Finding]]:
        """Notes on the plan files that were under a folder, and have no successor."""
        top = repository_of(os.path.join(folder, "_"))
        commit = self._commits.get(top)
        for path, successor in removed_since(commit, self._pushed).items() if commit else ():
            file = os.path.relpath(top / path)
            is_inside = (top / path).is_relative_to(Path(folder).resolve()) and self._settings.includes(file)
            if is_inside and not successor and f"compared with {path}" not in counts:
                message = f"this file exists at {self.revision}, but is gone now"
                yield file, Finding(plan_regression.name, Level.NOTE, 0, 1, message, "its plans are no longer guarded")

    def _finding(self, file: str, verdict: GuardVerdict) -> tuple[Policy, Finding]:
        plan, level, message, advice, commands, is_unverified, _ = verdict
        help = help_with_commands(advice or plan_regression.remedy_for(DIALECTS[plan.dialect]), commands)
        finding = Finding(
            plan_regression.name, level, plan.root, plan.line, message, help, (), commands, None, is_unverified
        )
        return self._settings.policy(file, plan), finding
