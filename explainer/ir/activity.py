"""What the database has counted for a table or an index since it was activated."""

from datetime import datetime
from typing import NamedTuple


class Period(NamedTuple):
    start: datetime
    end: datetime

    @property
    def seconds(self) -> float:
        return (self.end - self.start).total_seconds()


class TableActivity(NamedTuple):
    """In rows."""

    inserted: float = 0
    updated: float = 0
    deleted: float = 0
    read: float | None = None
    period: Period | None = None

    @property
    def writes(self) -> dict[str, float]:
        return {"insert": self.inserted, "update": self.updated, "delete": self.deleted}


class IndexActivity(NamedTuple):
    scans: float | None = None
    last_used: datetime | None = None  # A day. None where it has never been used, or that is not known.
    period: Period | None = None  # Over which the scans were counted.
    as_of: datetime | None = None  # The figures are no older than this.
    is_never_used: bool = False  # By LASTUSED.
    created: datetime | None = None
