"""What else differs between two explain texts, and could have changed the plan."""

from collections.abc import Iterator
from typing import NamedTuple

from explainer import sql
from explainer.compare.pairing import statement_key
from explainer.compare.reads import moved_tables
from explainer.compare.shape import steady_name
from explainer.ir import ObjectKind, Plan, Shows
from explainer.wording.text import long_number

_MIN_CARDINALITY_RATIO = 1.2
_ORGANIZATIONS = {ObjectKind.TABLE: "by row", ObjectKind.COLUMN_TABLE: "by column", ObjectKind.NICKNAME: "nickname"}
# Prefixes of the causes' names, the likeliest cause first. Any other comes last.
_LIKELIEST = (
    "statement",
    "organization of ",
    "rows of ",
    "statistics date of ",
    "statement's literals",
    "setting ",
    "optimization level",
    "version",
    "parallelism",
    "degree",
    "sort heap",
    "isolation level",
    "buffer pool",
)


_MACHINE_CAUSES = ("version", "CPU speed", "communication speed")


class Cause(NamedTuple):
    name: str
    old: str
    new: str

    def __str__(self) -> str:
        return (
            f"the {self.name} changed"
            if self.name.startswith("statement")
            else f"{self.name}: {self.old} -> {self.new}"
        )


def likely_causes(old: Plan, new: Plan) -> list[Cause]:
    causes = [*_tables(old, new), *_context(old, new)]
    if old.statement and new.statement and statement_key(old) != statement_key(new):
        causes.append(Cause("statement", "one text", "another"))
    elif old.statement and new.statement and sql.fingerprint(old.statement) != sql.fingerprint(new.statement):
        causes.append(Cause("statement's literals", "some values", "others"))
    causes.sort(key=_rank)
    # What has changed about the statement or its tables explains a plan; what else differs then only distracts.
    is_explained = causes and _rank(causes[0]) < _LIKELIEST.index("statistics date of ")
    return [cause for cause in causes if not (is_explained and cause.name in _MACHINE_CAUSES)]


def _rank(cause: Cause) -> int:
    fitting = (rank for rank, start in enumerate(_LIKELIEST) if cause.name.startswith(start))
    return max(fitting, default=len(_LIKELIEST))


def _context(old: Plan, new: Plan) -> Iterator[Cause]:
    before, after = old.context, new.context
    for name in before | after:
        # Only settings are known to be unset when the text does not name them.
        comparable = (name in before and name in after) or (
            name.startswith("setting ") and Shows.SETTINGS not in old.shows ^ new.shows
        )
        if comparable and before.get(name) != after.get(name):
            yield Cause(name, before.get(name, "unset"), after.get(name, "unset"))


def _tables(old: Plan, new: Plan) -> Iterator[Cause]:
    before, after = _organizations(old), _organizations(new)
    moved = moved_tables(before, after)
    for name, was in ((moved.get(name, name), was) for name, was in before.items()):
        if after.get(name, was) != was:
            yield Cause(f"organization of {name}", was, after[name])
    had, has = {moved.get(name, name): rows for name, rows in _sizes(old).items()}, _sizes(new)
    growth = {name: max(rows, 1) / max(has[name], 1) for name, rows in had.items() if name in has}
    growth = {name: max(factor, 1 / factor) for name, factor in growth.items()}
    for name in sorted(growth, key=lambda name: -growth[name]):
        if growth[name] >= _MIN_CARDINALITY_RATIO:
            yield Cause(f"rows of {name}", long_number(had[name]), long_number(has[name]))


def _organizations(plan: Plan) -> dict[str, str]:
    objects = [item for operator in plan.operators.values() for item in operator.objects]
    # Plan Details alone do not mark such a table, but its scans count their data partitions.
    counting = (
        operator for operator in plan.operators.values() if operator.scan and operator.scan.data_partitions_read
    )
    ranged = {item.alias or item for operator in counting for item in operator.objects}
    return {
        steady_name(item): _ORGANIZATIONS[item.kind]
        + (", partitioned by range" if item.range_partitioned or (item.alias or item) in ranged else "")
        for item in objects
        if item.kind in _ORGANIZATIONS
    }


def _sizes(plan: Plan) -> dict[str, float]:
    """An index stands for its table only where the plan does not read the table."""
    streams = (stream for operator in plan.operators.values() for stream in operator.inputs)
    read = {s.source: s.rows.value for s in streams if not isinstance(s.source, int) and s.rows.value is not None}
    aliases = {item.alias for item in read if not item.is_index}
    sizes = {steady_name(item): rows for item, rows in read.items() if not (item.is_index and item.alias in aliases)}
    listed = (entry for entry in plan.catalog if not entry.object.is_index)
    return {steady_name(entry.object): entry.rows for entry in listed if entry.rows is not None} | sizes
