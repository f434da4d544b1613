"""A file of its own for each snapshot.

syrupy drops the characters that a file name cannot hold, and cuts long names, so `a<1` and `a>1` would share a
file. Such a name gets a digest. A file that is already stored without one stays in use.
"""

from hashlib import sha256
from pathlib import Path

import pytest
from syrupy.extensions.base import AbstractSyrupyExtension
from syrupy.extensions.single_file import SingleFileSnapshotExtension
from syrupy.location import PyTestLocation
from syrupy.types import SnapshotIndex

# On a test: all tests of its module or class, selected or not.
SIBLINGS = pytest.StashKey[list[pytest.Function]]()
_LONGEST_STEM = 200


class OwnFileExtension(SingleFileSnapshotExtension):
    updating = False

    @classmethod
    def get_snapshot_name(cls, *, test_location: PyTestLocation, index: SnapshotIndex = 0) -> str:
        plain, own = cls._plain_name(test_location, index), cls._own_name(test_location, index)
        if cls._is_stored(test_location, own) or not cls._is_stored(test_location, plain):
            return own
        return own if cls.updating and cls._may_be_shared(test_location, index) else plain

    @classmethod
    def matches_test_location(cls, *, test_location: PyTestLocation, snapshot_location: str) -> bool:
        """syrupy deletes an unused file that a test claims if the test ran, and keeps it if it was skipped."""
        path, plain = Path(snapshot_location), cls._plain_name(test_location)
        if path.parent != Path(cls.dirname(test_location=test_location)) or plain == test_location.snapshot_name:
            return test_location.matches_snapshot_location(snapshot_location)
        if f"~{_digest(test_location.snapshot_name)}" in path.stem:
            return True
        if not f"{path.stem}.".startswith((f"{plain}.", f"{plain}[")):
            return False
        # The last test to leave a shared file takes it along.
        return not cls._has_left(test_location) or all(map(cls._has_left, cls._namesakes(test_location)))

    @classmethod
    def _own_name(cls, test_location: PyTestLocation, index: SnapshotIndex = 0) -> str:
        plain = cls._plain_name(test_location, index)
        if plain == AbstractSyrupyExtension.get_snapshot_name(test_location=test_location, index=index):
            return plain
        assertion = f"-{_digest(repr(index))}" if index else ""
        return f"{plain[:_LONGEST_STEM]}~{_digest(test_location.snapshot_name)}{assertion}"

    @classmethod
    def _has_left(cls, test_location: PyTestLocation) -> bool:
        own = cls._own_name(test_location)
        return own != cls._plain_name(test_location) and cls._is_stored(test_location, own)

    @classmethod
    def _plain_name(cls, test_location: PyTestLocation, index: SnapshotIndex = 0) -> str:
        return super().get_snapshot_name(test_location=test_location, index=index)

    @classmethod
    def _is_stored(cls, test_location: PyTestLocation, name: str) -> bool:
        return Path(cls.dirname(test_location=test_location), f"{name}.{cls.file_extension}").exists()

    @classmethod
    def _may_be_shared(cls, test_location: PyTestLocation, index: SnapshotIndex) -> bool:
        is_cut_off = index and cls._plain_name(test_location, index) == cls._plain_name(test_location)
        # The first two may collide with another assertion of the same test.
        return bool(isinstance(index, str) or is_cut_off or cls._namesakes(test_location))

    @classmethod
    def _namesakes(cls, test_location: PyTestLocation) -> list[PyTestLocation]:
        item, plain = test_location.item, cls._plain_name(test_location)
        others = (PyTestLocation(other) for other in item.stash.get(SIBLINGS, []) if other.name != item.name)
        return [other for other in others if cls._plain_name(other) == plain]


def _digest(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()[:8]
