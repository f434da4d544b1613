"""Turns the advisor's indexes into a note: which read is costly, why, and how much the indexes would save."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from explainer.advisor import Advice, advise
from explainer.advisor.catalog import Obstacle, fitted_index
from explainer.advisor.cost import read_cost
from explainer.advisor.indexable import can_be_indexed
from explainer.ir import Kind, ObjectKind, Shows
from explainer.ir.actions import CreateIndex
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.properties.work import TableUse
from explainer.rules.rule import Claim
from explainer.sql.keywords import column_list
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number, rough_number

if TYPE_CHECKING:
    from explainer.advisor.whatif import IndexScan

_NO_NEW_INDEX = "no new index is needed, so check whether the statistics are current"
_SHORTER_KEY = "search by a shorter column that can be indexed, such as a prefix or a hash"
_CAPTURE_AGAIN = (
    "this plan is left from an earlier capture, and the current catalog shows that no new index is needed; "
    "explain the statement again"
)


class Symptom(Enum):
    """What the costliest read spends its time on."""

    TABLE_SCAN = auto()
    INDEX_SCAN = auto()
    INDEX_RANGE = auto()
    DISCARDED_FETCHES = auto()
    FETCHES = auto()
    JOIN = auto()
    ORDER = auto()
    EXPRESSION = auto()


class Diagnosis(NamedTuple):
    """The index advice for one query block, with the read that gains most from it."""

    advice: Advice
    scans: tuple[IndexScan, ...]  # The scan that replaces that read comes first.
    use: TableUse
    access: Access
    symptom: Symptom


@lru_cache(maxsize=1)
def diagnoses(analysis: Analysis) -> list[Diagnosis]:
    return [_diagnosis(analysis, advice) for advice in advise(analysis)]


@lru_cache(maxsize=1)
def diagnoses_by_read(analysis: Analysis) -> dict[int, Diagnosis]:
    """By the id of each scan and fetch that an index would change, with that operator's own new scan first."""
    return {
        access.operator.id: item._replace(scans=_led_by(analysis, scan, item.scans))
        for item in diagnoses(analysis)
        for scan in item.advice.scans
        for access in analysis.use_at[scan.table.operator].accesses
    }


def _led_by(analysis: Analysis, lead: IndexScan, scans: Iterable[IndexScan]) -> tuple[IndexScan, ...]:
    return (lead, *(scan for scan in scans if scan is not lead and not _obstacle(analysis, scan)))


def _diagnosis(analysis: Analysis, advice: Advice) -> Diagnosis:
    def rank(scan: IndexScan) -> tuple[bool, bool, bool, float]:
        saved = read_cost(analysis, analysis.use_at[scan.table.operator]) - scan.cost
        # The note is the reason for its commands, so it prefers a read that gets a new index.
        gets_index = not _obstacle(analysis, scan)
        return _has_expression(scan), gets_index, gets_index and scan.first is not None, saved

    lead, *others = sorted(advice.scans, key=rank, reverse=True)
    use = analysis.use_at[lead.table.operator]
    # Where several indexes are combined, each of them is read by its key, and the fetch is at fault.
    access = use.accesses[0] if use.scans[1:] else use.heaviest[0]
    return Diagnosis(advice, _led_by(analysis, lead, others), use, access, _symptom(lead, use, access))


def _symptom(scan: IndexScan, use: TableUse, access: Access) -> Symptom:
    if _has_expression(scan):
        return Symptom.EXPRESSION
    if scan.first:
        return Symptom.ORDER
    # If a read keeps most of its rows, the waste is in the rows that a later join discards.
    keeps_its_rows = use.rows_kept > use.rows_read / 2 > scan.entries
    if scan.probes and (not scan.table.probed_by or keeps_its_rows):
        return Symptom.JOIN
    if access.operator.kind is Kind.FETCH:
        return Symptom.DISCARDED_FETCHES if scan.entries < use.rows_fetched / 2 else Symptom.FETCHES
    if not access.object.is_index:
        return Symptom.TABLE_SCAN
    return Symptom.INDEX_SCAN if access.is_whole else Symptom.INDEX_RANGE


def _has_expression(scan: IndexScan) -> bool:
    return any(key.expression for index in scan.indexes for key in index.keys)


def _obstacle(analysis: Analysis, scan: IndexScan) -> Obstacle | None:
    """Why none of the scan's indexes can be advised, or None if one can."""
    results = [fitted_index(index, analysis.catalog) for index in scan.indexes]
    return (
        None
        if any(isinstance(item, CreateIndex) for item in results)
        else next(item for item in results if isinstance(item, Obstacle))
    )


def with_indexes(analysis: Analysis, claim: Claim, access: Access, remedy: str) -> Claim:
    """A claim with the indexes that would change this read, if there are any."""
    if diagnosis := diagnoses_by_read(analysis).get(access.operator.id):
        return with_advice(analysis, claim, diagnosis, remedy)
    return (
        claim._replace(remedy=f"{remedy} (a report with Plan Details would show which columns)")
        if hides_columns(analysis, access)
        else claim
    )


def with_advice(analysis: Analysis, claim: Claim, diagnosis: Diagnosis, remedy: str) -> Claim:
    lead, *others = diagnosis.scans
    # A text can name an index without its table, and then there is no command.
    fixes = (index for scan in diagnosis.scans for index in scan.indexes if not index.table.is_index)
    claim = claim._replace(fixes=tuple(dict.fromkeys(fixes)), cause=diagnosis.access.operator.id)
    names = [*dict.fromkeys(str(scan.table.object) for scan in others if scan.table.object != lead.table.object)]
    if obstacle := _obstacle(analysis, lead):
        if analysis.plan.is_left_over:
            return claim._replace(remedy=_CAPTURE_AGAIN, fixes=())
        if others:
            return claim._replace(remedy=f"index {listed(names or [str(lead.table.object)])}")
        return claim._replace(remedy=_NO_NEW_INDEX if obstacle.exists else _SHORTER_KEY)
    index = lead.indexes[0]
    if lead.indexes[1:]:
        remedy = "give each branch of the OR an index, so that Db2 can combine them (index ORing)"
    elif index.covered and diagnosis.symptom is not Symptom.FETCHES:
        twin = fitted_index(replace(index, covered=()), analysis.catalog)
        remedy = (
            f"{twin.reason}; create one that holds all the columns needed" if isinstance(twin, Obstacle) else remedy
        )
    if lead.table.is_columnar:
        remedy += ", since a column-organized table can have an index to find a few rows"
    if index.table.is_index:
        remedy += f", with an index on {column_list([key.expression or key.column for key in index.keys])}"
    if names:
        remedy += f", and index {listed(names)} too"
    effects = [*_effects(analysis, diagnosis)]
    return claim._replace(remedy=f"{remedy}; it would then read {listed(effects, len(effects))}")


def _effects(analysis: Analysis, diagnosis: Diagnosis) -> Iterator[str]:
    for scan in diagnosis.scans:
        rows, use = rough_number(max(scan.entries, 1)), analysis.use_at[scan.table.operator]
        unit = (
            "entries with index-only access"
            if scan.covers and scan.indexes[0].covered
            else "row"
            if rows == "1"
            else "rows"
        )
        which = f" of {use.name} ({named(use.top)}) instead of {long_number(use.rows_read)}"
        yield f"about {rows} {unit}{which if diagnosis.scans[1:] else ''}"


def hides_columns(analysis: Analysis, access: Access) -> bool:
    """Whether an index might help a read whose predicates the text does not show."""
    is_shown = access.operator.described and Shows.PREDICATES in analysis.plan.shows
    is_by_row = access.object.kind is not ObjectKind.COLUMN_TABLE
    return not is_shown and is_by_row and can_be_indexed(analysis, analysis.use_at[access.operator.id])
