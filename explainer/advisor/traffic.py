"""Where a workload's rows travel between partitions, now and with the advice."""

from typing import NamedTuple


class TablePlace(NamedTuple):
    """How a table is distributed."""

    key: tuple[str, ...] = ()  # Empty where it is random, unknown or on one partition.
    group: str = ""  # Its partition group. Empty where that is not known.
    is_single: bool = False  # On one partition.
    has_replica: bool = False


class MappedTable(NamedTuple):
    name: str
    rows: float
    now: TablePlace
    then: TablePlace


class Link(NamedTuple):
    """The joins of two tables on the same columns. A group-by links a table to itself."""

    tables: tuple[str, str]
    columns: tuple[str, str]  # Each is empty where the text does not show it.
    rows_now: float  # Shipped for them, over all executions.
    rows_then: float
    plans: tuple[int, ...]  # Positions in `Tuning.plans`, the one that ships most first.


class Traffic(NamedTuple):
    tables: list[MappedTable]  # The largest first.
    links: list[Link]  # The one that ships most now first.
