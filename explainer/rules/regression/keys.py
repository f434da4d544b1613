"""A selective start or stop key that became a sargable predicate, because another estimate collapsed."""

import re
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from explainer import sql
from explainer.compare.reads import Read
from explainer.ir import Kind, Predicate
from explainer.properties.accesses import Access
from explainer.properties.effort import ENTRY, FETCH, STATEMENT
from explainer.rules.regression.versions import Versions
from explainer.wording.operators import named
from explainer.wording.text import listed, three_digits

_SELECTIVE = 0.01  # A filter factor.
_COLLAPSED = 10
_QUANTIFIER = re.compile(r"\bQ\d+\.")  # Its number differs from plan to plan.


class Demotion(NamedTuple):
    table: str
    old: Read
    scan: Access
    keys: list[Predicate]  # As the new plan tests them.
    fallen: list[tuple[Predicate, float]]  # The new scan's keys whose filter factors fell, with the old ones.
    rows: float  # What the scan reads by the old estimates.
    effort: float


def find(versions: Versions) -> Iterator[str]:
    for item in demotions(versions):
        before = STATEMENT + sum(read.effort for reads in versions.weighed[0].values() for read in reads)
        if item.rows >= versions.limits.least_read and before + item.effort > before * versions.limits.max_cost_ratio:
            yield _sentence(item)


def demotions(versions: Versions) -> Iterator[Demotion]:
    before, after = versions.reads
    for table, reads in () if versions.same_shape else after.items():
        for new in reads if table in before else ():
            old = _counterpart(new, before[table])
            if keys := _demoted_keys(old, new):
                weighed = (_by_old_estimates(versions, table, old, new, scan, keys) for scan in new.use.scans)
                yield from sorted(filter(None, weighed), key=lambda item: item.rows)[-1:]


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
    """Empty unless both plans take them to be selective: otherwise the optimizer had its reason."""
    had, has = ({sql.template(_text(key)): key for scan in read.use.scans for key in scan.keys} for read in (old, new))
    tests = {sql.template(_text(item)): item for access in new.use.accesses for item in access.filters}
    demoted = [text for text in had if text in tests and text not in has]
    factors = (prod(_factor(side[text]) for text in demoted) for side in (had, tests))
    return [tests[text] for text in demoted] if max(factors) <= _SELECTIVE else []


def _factor(predicate: Predicate) -> float:
    return 1 if predicate.filter_factor is None else predicate.filter_factor


def _by_old_estimates(
    versions: Versions, table: str, old: Read, new: Read, scan: Access, keys: list[Predicate]
) -> Demotion | None:
    was = _filter_factors(old)
    comparable = (key for key in scan.keys if versions.same_literals or not key.masks_literals)
    fallen = [(key, factor) for key in comparable if (factor := was.get(_text(key)) or 0) > 2 * _factor(key)]
    fall = prod(factor / max(_factor(key), 1e-30) for key, factor in fallen)
    more_runs = versions.more_runs(new)[1]
    if not scan.keys or fall * more_runs < _COLLAPSED:
        return None
    share = prod(dict(fallen).get(key, _factor(key)) for key in scan.keys)
    rows = max(versions.sizes[table]) * share * new.use.runs
    # The two ends of a range are not independent, so their product can say too much.
    if counted := versions.new.work[scan.operator.id].read:
        rows = min(rows, counted * fall)
    rows *= more_runs
    is_fetched = new.use.top.kind is Kind.FETCH and not any(key in scan.filters for key in keys)
    return Demotion(table, old, scan, keys, fallen, rows, rows * (ENTRY + FETCH if is_fetched else ENTRY))


def _sentence(item: Demotion) -> str:
    keys = listed([_text(key) for key in item.keys])
    causes = [
        f"the filter factor of {_text(key)} fell from {factor:.3g} to {_factor(key):.3g}" for key, factor in item.fallen
    ]
    return (
        f"{item.table}: the start or stop key on {keys} became a sargable predicate, "
        f"while {listed(causes) if causes else 'the estimate of the outer rows collapsed'}. "
        f"By the old estimate, {named(item.scan.operator)} reads {three_digits(item.rows)} entries "
        f"in place of {three_digits(item.old.rows)}."
    )
