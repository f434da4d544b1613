"""What --redact and --anonymize let out, for show, check and diff alike."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from explainer.errors import UsageError
from explainer.ir import CatalogEntry, Form, Plan, Shows
from explainer.workload.outcome import Outcome, Problem

if TYPE_CHECKING:
    from explainer.privacy.anonymizer import Anonymizer


class Privacy:
    """With neither option, everything passes unchanged."""

    def __init__(self, redact: bool = False, anonymize: bool = False, key: str | None = None) -> None:
        if key is not None and not anonymize:
            raise UsageError("--key needs --anonymize")
        self.renames = anonymize
        self.masks = redact or anonymize
        self._use: Callable[[Callable[[Anonymizer], Any]], Any]
        if key is not None:
            from explainer.workload.key_file import KeyFile

            self._use = KeyFile(key).use
        elif self.renames:
            from explainer.privacy import anonymizer

            stand_ins = anonymizer.Anonymizer()
            self._use = lambda rename: rename(stand_ins)

    def plan(self, plan: Plan) -> Plan:
        if self.renames:
            return cast(Plan, self._use(lambda anonymizer: anonymizer.plan(plan)))
        if not self.masks:
            return plan
        from explainer.privacy import redact

        return redact(plan)

    def catalog(self, dialect: str, entries: Sequence[CatalogEntry]) -> tuple[CatalogEntry, ...]:
        """For entries that belong to no plan."""
        return self.plan(Plan(dialect, Form.REPORT, Shows.NOTHING, 0, {}, catalog=tuple(entries))).catalog

    def file(self, name: str) -> str:
        return str(self._use(lambda anonymizer: anonymizer.file(name))) if self.renames else name

    def message(self, text: str) -> str:
        return str(self._use(lambda anonymizer: anonymizer.message(text))) if self.renames else text

    def revision(self, name: str) -> str:
        """A branch is often named after a customer or a project."""
        return "the old revision" if self.renames and not re.fullmatch(r"HEAD[~^\d]*", name) else name

    def failure(self, file: str, line: int | None, error: Exception) -> Problem:
        """For an exception that nothing expected. Its text may quote the input."""
        if isinstance(error, UsageError):
            raise error
        cause = type(error).__name__ if self.masks else repr(error)
        return Problem(file, line, f"internal error, so this was not verified; please report it: {cause}")

    def outcome(self, outcome: Outcome) -> Outcome:
        """With stand-ins for the files, and in the problems and notices. Findings come from masked plans."""
        return replace(
            outcome,
            findings=[(self.file(file), finding) for file, finding in outcome.findings],
            problems=[self._problem(problem) for problem in outcome.problems],
            notices=[self._problem(notice) for notice in outcome.notices],
        )

    def _problem(self, problem: Problem) -> Problem:
        return problem._replace(file=self.file(problem.file), message=self.message(problem.message))
