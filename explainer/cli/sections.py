"""Find the other sections of a file's statement, in git and beside it: a hook names only the files that changed."""

import os
import posixpath

from explainer.cli.files import export_files, plans_in
from explainer.cli.git import Commit, path_in
from explainer.cli.versions import Earlier, read_pushed, version_at
from explainer.ir import Plan
from explainer.workload import CheckedPlan, Workload
from explainer.workload.comparison import PlanDiff
from explainer.workload.outcome import Outcome
from explainer.workload.sections import compare_sections, families

# Each change with the version that has its old plan, by the file where it is told.
Changes = dict[str, list[tuple[PlanDiff, Earlier | None]]]


class SiblingSections:
    def __init__(self, files: list[str], pushed: Commit | None, workload: Workload) -> None:
        self._files, self._pushed, self._workload = set(files), pushed, workload
        self._families: dict[str, dict[str, list[str]]] = {}  # By folder and file.
        self._last: tuple[list[str], Changes] = ([], {})

    def changes(self, commit: Commit, file: str) -> list[tuple[PlanDiff, Earlier | None]]:
        """Empty unless the file holds one of several sections of a statement."""
        folder, name = os.path.split(file)
        if folder not in self._families:
            files = (os.path.join(folder, other) for other in self._names(commit, folder))
            self._families[folder] = {member: family for family in families(files) for member in family}
        path = os.path.join(folder, name)
        if not (family := self._families[folder].get(path)) or export_files(file):
            return []
        if self._last[0] is not family:
            self._last = family, self._compare(commit, family, file)
        return self._last[1].get(path, [])

    def _names(self, commit: Commit, folder: str) -> set[str]:
        inside = path_in(commit.top, os.path.join(folder, "_"))
        paths = [path for version in (commit, self._pushed) if version for path in version.beside(inside)]
        return {*map(posixpath.basename, paths), *([] if self._pushed else os.listdir(folder or "."))}

    def _compare(self, commit: Commit, family: list[str], file: str) -> Changes:
        encoding = self._workload.settings.encoding
        versions = {member: version for member in family if (version := version_at(commit, member, encoding))}
        old: dict[str, list[CheckedPlan]] = {}
        new: dict[str, list[CheckedPlan]] = {}
        for member in family:
            # The catalog is known only for the files that were named.
            owner = member if member in self._files else file
            if member in versions:
                old[member] = [self._workload.take(plan, owner) for plan in versions[member].reading.plans]
            if (plans := self._plans_now(member)) is not None:
                new[member] = [self._workload.take(plan, owner) for plan in plans]
        changes: Changes = {}
        for was, now, change in compare_sections(old, new):
            changes.setdefault(now or was or file, []).append((change, versions[was] if was else None))
        return changes

    def _plans_now(self, file: str) -> list[Plan] | None:
        """None for a file that is gone. What is wrong with one is told when that is checked."""
        settings = self._workload.settings
        if self._pushed:
            return read_pushed(self._pushed, file, settings.encoding, Outcome())
        return [item.plan for item in plans_in(file, Workload(settings), Outcome())] if os.path.isfile(file) else None
