"""What --redact and --anonymize let out, for show, check and diff alike."""

import os
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from explainer.errors import UsageError
from explainer.ir import Plan
from explainer.reports.report import Problem, Report

if TYPE_CHECKING:
    from explainer.compare.changes import PlanDiff


class Privacy:
    """With neither option, everything passes unchanged."""

    def __init__(self, arguments: Namespace) -> None:
        if arguments.key is not None and not arguments.anonymize:
            raise UsageError("--key needs --anonymize")
        self.renames: bool = arguments.anonymize
        self._masks: bool = arguments.redact or arguments.anonymize
        self._key_file = None if arguments.key is None else Path(os.path.realpath(arguments.key))
        self._anonymizer = None
        if self.renames:
            from explainer.privacy.anonymizer import Anonymizer

            try:
                self._anonymizer = Anonymizer(_read_key(self._key_file))
            except (ValueError, RecursionError) as error:
                raise UsageError(f"the file of --key holds no key: {error}") from None
            except OSError as error:
                raise UsageError(f"cannot read the file of --key: {error.strerror}") from None
            self._saved_key = self._anonymizer.key()

    def plan(self, plan: Plan) -> Plan:
        if self._anonymizer:
            return self._anonymizer.plan(plan)
        if not self._masks:
            return plan
        from explainer.privacy import redact

        return redact(plan)

    def file(self, name: str) -> str:
        return self._anonymizer.file(name) if self._anonymizer else name

    def message(self, text: str) -> str:
        return self._anonymizer.message(text) if self._anonymizer else text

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

    def save_key(self) -> None:
        """Comes before printing, so that no stand-in gets out that the key cannot translate."""
        if not (self._anonymizer and self._key_file):
            return
        import json

        is_exposed = os.name == "posix" and self._key_file.exists() and self._key_file.stat().st_mode & 0o077
        if (key := self._anonymizer.key()) != self._saved_key or is_exposed:
            try:
                _replace_privately(self._key_file, json.dumps(key, indent=2) + "\n")
            except OSError as error:
                raise UsageError(f"cannot write the file of --key: {error.strerror}") from None
            self._saved_key = key


def _read_key(path: Path | None) -> dict[str, object] | None:
    if path is None or not path.exists():
        return None
    import json

    if not path.is_file() or not isinstance(key := json.loads(path.read_bytes()), dict):
        raise ValueError("expected a file with a JSON object")
    return key


def _replace_privately(path: Path, text: str) -> None:
    from tempfile import mkstemp

    descriptor, draft = mkstemp(dir=path.parent, prefix=f".{path.name}.")  # Its mode is 0600.
    try:
        with open(descriptor, "w", encoding="utf-8") as stream:
            stream.write(text)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
