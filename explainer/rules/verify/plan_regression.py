from explainer.compare.limits import DEFAULT_LIMITS
from explainer.rules.rule import Rule

_MANUAL = """A plan has become clearly worse than its version at a git revision.

It runs under `check --against REV`. These changes are errors:

- Lost parallelism: a parallel plan is now serial, no longer uses ESPs or database partitions, or
  fetches a nickname serially that it fetched in parallel; or a large scan, join, sort or group-by
  is now serial while the plan kept some parallelism.
- Lost pushdown, for any one nickname: its remote statement no longer filters, joins, groups, removes
  duplicates, limits or changes the rows, or its sort is now made locally.
- A keyed read of a large table that is now a read of the whole table or index.
- A new cross product, unless one of its sides has a single row.
- Lost self-reference protection, in a plan that still writes.
- Another shape at more than `max-cost-ratio` times the cost (3 unless set), for a statement that is
  the same but for its select list. A new plan below 1,000 timerons, or a cost of 1 in Neoview, passes.

"Large" is this rule's floor. A whole read or a serial branch passes where the plan's cost fell by a
tenth or more, and so does a small cross product. So does a serial plan that now reads few rows in
another way, at a third of the cost or less.

Any other change of shape is a note, and so is a plan that is gone from its file. Costs, row counts,
process counts, ids and literals are no part of the shape, and the same shape always passes.

To accept an intended change, add the id from the message to `accept` in the settings. The id stands
for this one change of this one statement."""
_REMEDY = "explainer diff shows the whole change"

# It needs two versions of a file, so the command line runs it, on what compare/regressions.py finds.
plan_regression = Rule(
    "plan-regression",
    _MANUAL,
    None,
    _REMEDY,
    can_fail=True,
    floor=DEFAULT_LIMITS.floor,
    floor_unit="rows",
)
