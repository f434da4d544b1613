"""A selective start or stop key that became a sargable predicate, because another estimate collapsed."""

import re
from collections.abc import Iterator
from math import prod

from explainer import sql
from explainer.advisor.cost import FETCH_COST, INDEX_ENTRY_COST, STATEMENT_COST
from explainer.ir import Kind, Predicate
from explainer.properties.accesses import Access
from explainer.rules.regression.versions import Read, Versions
from explainer.wording.regressions import DemotedKeys

_MAX_FILTER_FACTOR = 0.01
_MIN_COLLAPSE = 10  # An estimate that fell this many times has collapsed.
_QUANTIFIER = re.compile(r"\bQ\d+\.")  # Its number differs from plan to plan.


def find(versions: Versions) -> Iterator[DemotedKeys]:
    for item in demotions(versions):
        before = STATEMENT_COST + sum(read.effort for reads in versions.reads[0].values() for read in reads)
        works_more = before + item.effort > before * versions.limits.max_cost_ratio
        if works_more and item.new_rows >= versions.limits.min_rows_read:
            yield item


def demotions(versions: Versions) -> Iterator[DemotedKeys]:
    before, after = versions.reads
    for table, reads in () if versions.same_shape else after.items():
        for new in reads if table in before else ():
            old = _counterpart(new, before[table])
            if keys := _demoted_keys(old, new):
                by_scan = (_by_old_estimates(versions, table, old, new, scan, keys) for scan in new.use.scans)
                yield from sorted(filter(None, by_scan), key=lambda item: item.new_rows)[-1:]


def _counterpart(new: Read, candidates: list[Read]) -> Read:
    """Of a table that is read several times, the read with the same predicates."""
    texts, alias = _filter_factors(new).keys(), new.use.scans[0].object.alias
    return max(
        candidates, key=lambda old: (len(texts & _filter_factors(old).keys()), old.use.scans[0].object.alias == alias)
    )


def _text(predicate: Predicate) -> str:
    return _QUANTIFIER.sub("", predicate.text)


def _filter_factors(read: Read) -> dict[str, float | None]:
    return {_text(item): item.filter_factor for access in read.use.accesses for item in (*access.filters, *access.keys)}


def _demoted_keys(old: Read, new: Read) -> list[Predicate]:
    """Empty unless both plans estimate them to be selective. Otherwise the optimizer had reason to demote them."""
    had, has = ({sql.template(_text(key)): key for scan in read.use.scans for key in scan.keys} for read in (old, new))
    sargable = {sql.template(_text(item)): item for access in new.use.accesses for item in access.filters}
    demoted = [text for text in had if text in sargable and text not in has]
    factors = (prod(_factor(side[text]) for text in demoted) for side in (had, sargable))
    return [sargable[text] for text in demoted] if max(factors) <= _MAX_FILTER_FACTOR else []


def _factor(predicate: Predicate) -> float:
    return 1 if predicate.filter_factor is None else predicate.filter_factor


def _by_old_estimates(
    versions: Versions, table: str, old: Read, new: Read, scan: Access, keys: list[Predicate]
) -> DemotedKeys | None:
    was = _filter_factors(old)
    comparable = (key for key in scan.keys if versions.same_literals or not key.masks_literals)
    fallen = [(key, factor) for key in comparable if (factor := was.get(_text(key)) or 0) > 2 * _factor(key)]
    fall = prod(factor / max(_factor(key), 1e-30) for key, factor in fallen)
    more_runs = versions.more_runs(new.use)[1]
    if not scan.keys or fall * more_runs < _MIN_COLLAPSE:
        return None
    filter_factor = prod(dict(fallen).get(key, _factor(key)) for key in scan.keys)
    rows = max(versions.sizes[table]) * filter_factor * new.use.runs
    # The two ends of a range are not independent, so the product of their filter factors can be too high.
    if counted := versions.new.work[scan.operator.id].read:
        rows = min(rows, counted * fall)
    rows *= more_runs
    is_fetched = new.use.top.kind is Kind.FETCH and not any(key in scan.filters for key in keys)
    falls = [(_text(key), factor, _factor(key)) for key, factor in fallen]
    effort = rows * (INDEX_ENTRY_COST + FETCH_COST if is_fetched else INDEX_ENTRY_COST)
    return DemotedKeys(table, scan.operator, [_text(key) for key in keys], falls, old.rows, rows, effort)
