"""The rule plan-regression, also called the guard. Each kind of regression has a module here."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from explainer.rules.rule import Rule

if TYPE_CHECKING:
    from explainer.rules.regression.versions import Versions
    from explainer.wording.regressions import Regression

_KINDS = ("parallelism", "pushdown", "protection", "products", "partitions", "reads", "keys", "cost")
_FOLLOWS_FROM = {"reads": ("products",), "keys": ("products", "reads"), "cost": _KINDS}
_LARGE_TABLE_ROWS, _MIN_ROWS_READ = 100_000, 1000


class Limits(NamedTuple):
    """The thresholds from which a change is a regression."""

    floor: float = _LARGE_TABLE_ROWS  # The rows of a large table or branch.
    max_cost_ratio: float = 3

    @property
    def min_rows_read(self) -> float:
        """The smallest read whose growth counts. It is far below the floor, unless the user raised that."""
        return self.floor if self.floor > _LARGE_TABLE_ROWS else min(self.floor, _MIN_ROWS_READ)


def regressions(versions: "Versions") -> "list[Regression]":
    found: dict[str, list[Regression]] = {}
    for kind in _KINDS:
        # A regression that only follows from one already found is left out.
        if not any(found.get(cause) for cause in _FOLLOWS_FROM.get(kind, ())):
            found[kind] = [*import_module(f"{__name__}.{kind}").find(versions)]
    return [regression for some in found.values() for regression in some]


_MANUAL = """A plan has become clearly worse than its version at a git revision.

It runs under `check --against REV`. These changes are errors:

- More work: a table is read in another way or more often, so that the statement's work is over
  `max-cost-ratio` times what it was (3 unless set). Work counts the rows that are scanned, fetched,
  looked up in an index, hashed and sorted. Since the statistics are often at fault, work is computed from
  the larger of the old and new cardinality of each table, and of each nested-loop join's outer input.
- A new full scan: a large table that was read with start or stop keys is now read by a scan of the whole
  table or index. This is not an error if work and cost are about the same as before.
- A lost start or stop key: a key with a filter factor of 0.01 or less is now only a sargable predicate,
  and the optimizer's estimate for the keys that it now uses, or for the join's outer rows, fell to a tenth
  or less. The new plan's work is then computed from the old plan's estimate, however low its cost is.
- Lost elimination of data partitions.
- Lost parallelism: a parallel plan is now serial, no longer uses ESPs or database partitions, or
  fetches a nickname serially that it fetched in parallel; or a large scan, join, sort or group-by
  is now serial while the plan kept some parallelism.
- Lost pushdown, for any one nickname: its remote statement no longer filters, joins, groups, removes
  duplicates, limits or changes the rows, or its sort now runs locally.
- A new cross product, unless one of its sides has a single row.
- Lost protection against the Halloween problem (Neoview's self-reference protection): a statement that
  changes a table may now read the rows that it has just written.
- A much higher cost: the plan's shape changed, and its cost is over `max-cost-ratio` times what it was,
  after allowing for table growth. The statement must be the same, or differ only in its select list.
  This is not an error if the new cost is below 1,000 timerons (below 1 in Neoview). Where the work is about
  the same, the cost may rise to five times what it was, unless `max-cost-ratio` is set below 3.
- A lost plan: its statement no longer compiles, or the file's only plan is now that of an unrelated statement.

"Large" means at least 100,000 rows. To change this size threshold, set `plan-regression` under `[floors]` in
the settings. More work is an error only where a table access reads 1,000 rows or more; if you raised the
threshold, it must read that many rows.

If the cost fell by over a tenth, these are not errors: more work, a new full scan, lost partition
elimination, and a part of the plan that became serial. They remain errors if the lower cost may come from a
sharp fall in a cardinality estimate. A plan may also become serial if another access path now reads few
rows, at a third of the cost or less.

These are notes: any other change of shape, the same shape at over `max-cost-ratio` times the cost, a
deleted plan, a stricter isolation level, an optimization profile that stopped matching, and anything that
cannot be compared because the new explain output has too little detail.

To accept an intended change, add the id from the message to `accept` in the settings. The id stands
for this one change of this one statement."""

# It needs two versions of a file, so it has no check of its own.
plan_regression = Rule(
    "plan-regression",
    _MANUAL,
    None,
    "explainer diff shows the whole change",
    can_fail=True,
    floor=_LARGE_TABLE_ROWS,
    floor_unit="rows",
)
