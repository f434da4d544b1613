"""The file of --key, which several runs may share at once."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from tempfile import mkstemp
from typing import TypeVar

from filelock import FileLock

from explainer.errors import UsageError
from explainer.privacy.anonymizer import Anonymizer

Result = TypeVar("Result")


class KeyFile:
    def __init__(self, name: str) -> None:
        self._path = Path(os.path.realpath(name))
        self._anonymizer = self._read()
        is_exposed = os.name == "posix" and self._path.exists() and self._path.stat().st_mode & 0o077
        if is_exposed or not self._path.exists():
            self._extend(len)

    def use(self, rename: Callable[[Anonymizer], Result]) -> Result:
        """New stand-ins are taken from the file as it is now, and are in it before they are returned."""
        known = len(self._anonymizer)
        result = rename(self._anonymizer)
        return result if len(self._anonymizer) == known else self._extend(rename)

    def _extend(self, rename: Callable[[Anonymizer], Result]) -> Result:
        try:
            if not self._path.parent.is_dir():
                raise FileNotFoundError(None, "its folder does not exist")
            with FileLock(self._path.with_name(f".{self._path.name}.lock"), mode=0o600):
                self._anonymizer = self._read()
                result = rename(self._anonymizer)
                self._write()
                return result
        except OSError as error:
            raise UsageError(f"cannot write the --key file: {error.strerror}") from None

    def _read(self) -> Anonymizer:
        try:
            if self._path.exists() and not self._path.is_file():
                raise ValueError("expected a file with a JSON object")
            data = self._path.read_bytes().strip() if self._path.exists() else b""
            return Anonymizer(json.loads(data) or {}) if data else Anonymizer()
        except (ValueError, RecursionError) as error:
            raise UsageError(f"the --key file is not a valid key: {error}") from None
        except OSError as error:
            raise UsageError(f"cannot read the --key file: {error.strerror}") from None

    def _write(self) -> None:
        descriptor, draft = mkstemp(dir=self._path.parent, prefix=f".{self._path.name}.")  # Its mode is 0600.
        try:
            with open(descriptor, "w", encoding="utf-8") as stream:
                stream.write(json.dumps(self._anonymizer.key(), indent=2) + "\n")
            os.replace(draft, self._path)
        finally:
            Path(draft).unlink(missing_ok=True)
