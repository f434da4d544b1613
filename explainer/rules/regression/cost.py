"""A changed plan shape at a far higher cost."""

from collections.abc import Iterator
from itertools import dropwhile

from explainer import sql
from explainer.properties import Analysis
from explainer.rules.regression import Limits
from explainer.rules.regression.versions import Versions
from explainer.wording.regressions import CostRise

# Where two plans read about the same rows, a smaller difference in cost says little about their run times.
_MAX_COST_RATIO_FOR_SAME_WORK = 5


def find(versions: Versions) -> Iterator[CostRise]:
    if not versions.same_shape and (versions.same_statement or _asks_for_the_same_rows(versions.old, versions.new)):
        limit = versions.limits.max_cost_ratio
        is_counted = all(read.is_counted for side in versions.reads for reads in side.values() for read in reads)
        is_same_work = (
            is_counted and any(versions.reads) and versions.effort_ratio <= limit and limit >= Limits().max_cost_ratio
        )
        allowance = max(1, _MAX_COST_RATIO_FOR_SAME_WORK / limit) if is_same_work else 1
        yield from rise_in_cost(versions, versions.growth * allowance)


def rise_in_cost(versions: Versions, allowed: float = 1) -> Iterator[CostRise]:
    old, new, limit = versions.old.run_cost, versions.new.run_cost, versions.limits.max_cost_ratio
    if old is not None and new is not None and new >= versions.new.dialect.trivial_cost and new > old * limit * allowed:
        yield CostRise(old, new)


def _asks_for_the_same_rows(old: Analysis, new: Analysis) -> bool:
    """Whether an edit changed only the select list."""
    grouping = [(side.statement.aggregates, side.statement.distinct) for side in (old, new)]
    return grouping[0] == grouping[1] and _after_select_list(old) == _after_select_list(new)


def _after_select_list(analysis: Analysis) -> list[str]:
    words = (token[0].casefold() for token in sql.tokens(sql.template(analysis.plan.statement or "")))
    return list(dropwhile(lambda word: word != "from", words)) or [analysis.plan.statement or ""]
