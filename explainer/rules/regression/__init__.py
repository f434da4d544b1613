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
  probed for, hashed and sorted. Since the statistics are often at fault, it uses the larger of the old
  and new cardinality of each table, and of each nested-loop join's outer input.
- A keyed read of a large table that is now a read of the whole table or index, unless work and cost
  are about the same.
- A start or stop key with a filter factor of 0.01 or less that is now a sargable predicate, while the
  estimate for the new keys or for the outer rows fell to a tenth or less. The work is then counted by
  the old estimate, whatever the new cost.
- Lost elimination of data partitions.
- Lost parallelism: a parallel plan is now serial, no longer uses ESPs or database partitions, or
  fetches a nickname serially that it fetched in parallel; or a large scan, join, sort or group-by
  is now serial while the plan kept some parallelism.
- Lost pushdown, for any one nickname: its remote statement no longer filters, joins, groups, removes
  duplicates, limits or changes the rows, or its sort now runs locally.
- A new cross product, unless one of its sides has a single row.
- Lost self-reference protection, in a plan that still writes.
- A changed plan shape at over `max-cost-ratio` times the cost, after allowing for table growth, if at
  most the select list was edited. A new plan below 1,000 timerons, or a cost of 1 in Neoview, passes.
  So does up to five times the cost where the work is about the same, unless the ratio is set below 3.
- A lost plan: its statement no longer compiles, or the file's only plan is now that of an unrelated statement.

"Large" means at least this rule's floor. More work counts only in a read of 1,000 rows or more, or of the
floor if you raised it. If the cost fell by over a tenth, more work, whole reads, lost elimination and serial
branches pass, unless a cardinality estimate collapsed. A plan may also become serial if another access path
now reads few rows, at a third of the cost or less.

These are notes: any other change of shape, the same shape at over `max-cost-ratio` times the cost, a
deleted plan, a stricter isolation, a profile that stopped matching, and anything that the new text has too
little detail to compare.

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
