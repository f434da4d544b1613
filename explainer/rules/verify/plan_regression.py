from explainer.dialects import DIALECTS
from explainer.rules.rule import Rule

_MANUAL = """A plan has become clearly worse than its version at a git revision.

It runs under `check --against REV`. These changes are errors:

- Lost parallelism: a parallel plan is now serial, no longer uses ESPs or database partitions, or
  fetches a nickname serially that it fetched in parallel.
- Lost pushdown: a remote statement no longer filters, joins, groups, removes duplicates or changes
  the rows, or its sort is now made locally.
- Lost self-reference protection, in a plan that still writes.
- A cross product where there was none.

Any other change of shape is a note, and so is a plan that is gone from its file. Costs, row counts,
process counts, ids and literals are no part of the shape.

To accept an intended change, add the id from the message to `accept` in the settings. The id stands
for this one change of this one statement."""
_REMEDY = "explainer diff shows the whole change"

# It needs two versions of a file, so the command line runs it, on what compare/regressions.py finds.
plan_regression = Rule("plan-regression", _MANUAL, None, dict.fromkeys(DIALECTS.values(), _REMEDY), can_fail=True)
