"""What --redact and --anonymize let out, for show, check and diff alike."""

import re
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from explainer.errors import UsageError
from explainer.ir import Plan
from explainer.reports.report import Problem, Report

if TYPE_CHECKING:
    from explainer.compare.changes import PlanDiff
    from explainer.privacy.anonymizer import Anonymizer


class Privacy:
    """With neither option, everything passes unchanged."""

    def __init__(self, arguments: Namespace) -> None:
        if arguments.key is not None and not arguments.anonymize:
            raise UsageError("--key needs --anonymize")
        self.renames: bool = arguments.anonymize
        self._masks: bool = arguments.redact or arguments.anonymize
        self._use: Callable[[Callable[[Anonymizer], Any]], Any]
        if arguments.key is not None:
            from explainer.cli.key_file import KeyFile

            self._use = KeyFile(arguments.key).use
        elif self.renames:
            from explainer.privacy import anonymizer

            stand_ins = anonymizer.Anonymizer()
            self._use = lambda rename: rename(stand_ins)

    def plan(self, plan: Plan) -> Plan:
        if self.renames:
            return cast(Plan, self._use(lambda anonymizer: anonymizer.plan(plan)))
        if not self._masks:
            return plan
        from explainer.privacy import redact

        return redact(plan)

    def file(self, name: str) -> str:
        return str(self._use(lambda anonymizer: anonymizer.file(name))) if self.renames else name

    def message(self, text: str) -> str:
        return str(self._use(lambda anonymizer: anonymizer.message(text))) if self.renames else text

    def revision(self, name: str) -> str:
        """A branch is often named after a customer or a project."""
        return "the old revision" if self.renames and not re.fullmatch(r"HEAD[~^\d]*", name) else name

    def change(self, change: "PlanDiff") -> "PlanDiff":
        """The pairing, the verdict and the id of the original plans, in the words of the masked ones."""
        if not self._masks:
            return change
        from explainer.compare.changes import diff_plans

        old, new = (plan and self.plan(plan) for plan in (change.old, change.new))
        old_file, new_file = (file and self.file(file) for file in change.files)
        change = replace(change, old=old, new=new, files=(old_file, new_file))
        if not (old and new and change):
            return change
        (masked,) = diff_plans([old], [new], limits=lambda plan: change.limits).plans
        hidden = ("The change lies in text that is masked.",)
        regressions = (masked.regressions or hidden) if change.regressions else ()
        return replace(change, entries=masked.entries, regressions=regressions, sentences=masked.sentences or hidden)

    def failure(self, file: str, line: int | None, error: Exception) -> Problem:
        """For an exception that nothing expected. Its text may quote the input."""
        if isinstance(error, UsageError):
            raise error
        cause = type(error).__name__ if self._masks else repr(error)
        return Problem(file, line, f"internal error, so this was not verified; please report it: {cause}")

    def report(self, report: Report) -> Report:
        """With stand-ins for the files, and in the problems and notices. Findings come from masked plans."""
        return replace(
            report,
            findings=[(self.file(file), finding) for file, finding in report.findings],
            problems=[self._problem(problem) for problem in report.problems],
            notices=[self._problem(notice) for notice in report.notices],
        )

    def _problem(self, problem: Problem) -> Problem:
        return problem._replace(file=self.file(problem.file), message=self.message(problem.message))
