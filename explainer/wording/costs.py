"""Where the cost goes, in words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from explainer.ir import Kind, ObjectKind, Operator, Shows
from explainer.properties import Analysis
from explainer.properties.measured import IN_THE_RUN, best_figures, counted_rows
from explainer.properties.structure import MANY_LEGS
from explainer.properties.work import TableUse
from explainer.sql import code_only
from explainer.wording.operators import named
from explainer.wording.text import NEARLY_ALL, duration, long_number, percent, short_number

_MAX_PARTS = 3
_MAX_LEG_COST_FRACTION = 0.25
_MAX_INDEX_FILTER_FACTOR = 0.03  # Above this, a table scan is cheaper than an index.
_MAX_COLUMNAR_FILTER_FACTOR = 1e-4  # The same for a column-organized table, which is much faster to scan.
_MIN_CARDINALITY_ERROR = 1000
_OFFSET = re.compile(r"(?i)\bOFFSET\s*(?:[?:1-9]|CAST\b)")


class CostPart(NamedTuple):
    """One piece of work: an operator, or an index scan with the fetch of its rows."""

    operators: list[Operator]  # From the top down.
    cost_fraction: float
    legs: int = 1  # How many legs of a union do such work. The operators are the costliest one's.


def cost_parts(analysis: Analysis) -> list[CostPart]:
    """The few pieces of work that account for most of the cost, the costliest first."""
    groups: dict[int, list[Operator]] = {}
    tops: dict[int, int] = {}
    for operator in analysis.operators:
        top = tops.get(operator.id, operator.id)
        groups.setdefault(top, []).append(operator)
        if operator.kind is Kind.FETCH or (top != operator.id and operator.kind is not Kind.JOIN):
            tops.update(dict.fromkeys(operator.input_ids[: 1 if operator.kind is Kind.FETCH else None], top))
    parts = [CostPart(group, sum(analysis.cost_fractions.get(op.id, 0) for op in group)) for group in groups.values()]
    chosen: list[CostPart] = []
    for part in sorted(_legs_added_up(analysis, parts), key=lambda part: -part.cost_fraction)[:_MAX_PARTS]:
        if part.cost_fraction > (0.1 if chosen else 0) and sum(item.cost_fraction for item in chosen) < 0.8:
            chosen.append(part)
    return chosen


def _legs_added_up(analysis: Analysis, parts: list[CostPart]) -> Iterator[CostPart]:
    """Many small legs of a union can be the whole cost."""
    alike: dict[tuple[int, str], list[CostPart]] = {}
    for part in parts:
        top = part.operators[0]
        if top.id in analysis.structure.unions and part.cost_fraction <= _MAX_LEG_COST_FRACTION:
            alike.setdefault((analysis.structure.unions[top.id], top.name), []).append(part)
        else:
            yield part
    for legs in alike.values():
        if len(legs) < MANY_LEGS:
            yield from legs
        else:
            yield CostPart(
                max(legs, key=lambda leg: leg.cost_fraction).operators,
                sum(leg.cost_fraction for leg in legs),
                len(legs),
            )


def costliest(analysis: Analysis) -> list[Operator]:
    """The operators to highlight, the costliest first."""
    operators = (operator for part in cost_parts(analysis) for operator in part.operators)
    return sorted(
        (op for op in operators if analysis.cost_fractions[op.id] >= 0.1),
        key=lambda op: -analysis.cost_fractions[op.id],
    )


def cost_sentence(analysis: Analysis) -> str:
    """`94% of the cost is 136 probes of SALES (FETCH 7, IXSCAN 8).` Empty without costs or times."""
    parts = cost_parts(analysis)
    clauses = [
        f"{percent(part.cost_fraction)}{'' if index else ' of the cost'} is "
        f"{_legs(analysis, part)}{_work(analysis, part)}"
        for index, part in enumerate(parts)
    ]
    sentences = [f"{'; '.join(clauses)}.", *_refuted_estimate(analysis, parts)] if clauses else []
    return " ".join([*sentences, *_measured_time(analysis)])


def _refuted_estimate(analysis: Analysis, parts: list[CostPart]) -> Iterator[str]:
    """The worst cardinality estimate that a measurement contradicts, unless the headline already names it."""
    in_headline = {part.operators[0].id for part in parts}
    uses = [use for use in analysis.table_uses if use.top.id not in in_headline]
    worst = max(uses, key=_cardinality_error, default=None)
    if worst and worst.measured_rows is not None and _cardinality_error(worst) >= _MIN_CARDINALITY_ERROR:
        yield (
            f"These costs assume that {named(worst.top)} keeps {_rows(worst.rows_kept)} of {worst.name}, "
            f"but {worst.measured_by} it keeps {short_number(worst.measured_rows)}."
        )


def _cardinality_error(use: TableUse) -> float:
    return 0 if use.measured_rows is None else abs(use.measured_rows - use.rows_kept)


def why_it_costs(analysis: Analysis) -> list[str]:
    """For a costly plan that gets no advice: why its largest part is needed, as far as the text shows."""
    parts = cost_parts(analysis)
    if not parts or not analysis.dialect.trivial_cost or (analysis.run_cost or 0) < analysis.dialect.trivial_cost:
        return []
    top = parts[0].operators[0]
    use = analysis.use_at.get(top.id)
    # Only the cost of a single full scan does not depend on the other cardinality estimates.
    stands_alone = use and (use.measurement or (use.is_whole and use.runs == 1))
    if not stands_alone and any(_cardinality_error(item) >= _MIN_CARDINALITY_ERROR for item in analysis.table_uses):
        return []
    if use:
        return [_why_read(analysis, use)] if use.heaviest[1].is_counted and use.rows_read else []
    if top.kind is Kind.WRITE:
        return ["Most of the cost is writing the rows, including index maintenance and logging."]
    rows = sum(_rows_out(analysis, below) for below in analysis.inputs(top))
    if top.kind in (Kind.JOIN, Kind.SORT, Kind.GROUP) and rows:
        return [f"The {analysis.semantics[top.id].what} is costly because {_rows(rows)} go through it."]
    return []


def _rows_out(analysis: Analysis, operator: Operator) -> float:
    """Measured, where that is known."""
    use = analysis.use_at.get(operator.id)
    rows = best_figures(analysis, use.accesses[0]).kept if use and use.top is operator else None
    rows = counted_rows(analysis, operator) if rows is None else rows
    return analysis.rows_out(operator) if rows is None else rows


def _why_read(analysis: Analysis, use: TableUse) -> str:
    read, rows = best_figures(analysis, use.heaviest[0]).read, _rows_out(analysis, use.top)
    if any(access.finds_nearest for access in use.accesses):
        return f"The plan searches a vector index for the nearest rows of {use.name}, and reads only those."
    if not read:
        return f"The plan reads {use.name} through an index, and keeps {_rows(rows)} {use.measured_by}."
    kept = min(1.0, rows / read)
    portion = "all" if kept > NEARLY_ALL else percent(kept)
    if use.stops_early:
        return f"The plan stops reading {use.name} as soon as it has the rows that it needs."
    if use.top.objects[0].kind is ObjectKind.COLUMN_TABLE and use.is_whole:
        if kept < _MAX_COLUMNAR_FILTER_FACTOR:
            return (
                f"The plan scans {use.name} to keep {short_number(rows)} of {_rows(read)}. From Db2 11.1.3, "
                "a column-organized table can have an index, which suits so few rows."
            )
        return f"The plan scans only the needed columns of {use.name}, and keeps {portion} of the rows."
    if kept < _MAX_INDEX_FILTER_FACTOR and Shows.PREDICATES not in analysis.plan.shows:
        return f"The predicates in Plan Details are needed to tell whether an index could read less of {use.name}."
    if not use.is_whole:
        return f"The plan reads {use.name} through an index, and keeps {portion} of the {_rows(read)} in the key range."
    reader = use.top
    while _rows_above(analysis, use, reader) >= read * _MAX_INDEX_FILTER_FACTOR:
        reader = analysis.parents.get(reader.id, analysis.root)
        if reader.kind in (Kind.ROOT, Kind.GROUP, Kind.WRITE) or _feeds_grouping(analysis, reader):
            if kept > NEARLY_ALL:
                return f"The plan needs every row of {use.name}, so a scan is the cheapest way to read it."
            return f"The plan scans {use.name}, and it uses {portion} of the rows: too many for an index to help."
    if Shows.PREDICATES not in analysis.plan.shows:
        return f"Plan Details are needed to tell whether an index could replace the scan of {use.name}."
    return (
        f"The plan reads all of {use.name}, and {named(reader)} keeps few of the rows, "
        "but no index was found that helps."
    )


def _rows_above(analysis: Analysis, use: TableUse, reader: Operator) -> float:
    """The output cardinality of an operator above a table's scan, corrected by the scan's measured error."""
    if reader is use.top or use.measured_rows is None or counted_rows(analysis, reader) is not None:
        return _rows_out(analysis, reader)
    return analysis.rows_out(reader) * use.measured_rows / (use.rows_kept or 1)


def _feeds_grouping(analysis: Analysis, operator: Operator) -> bool:
    """A sort can aggregate as it goes."""
    scan = analysis.parents.get(operator.id) if operator.sort else None
    return bool(scan and analysis.parents.get(scan.id, scan).group)


def _measured_time(analysis: Analysis) -> Iterator[str]:
    if total := sum(operator.cpu_seconds or 0 for operator in analysis.operators):
        top = max(analysis.operators, key=lambda operator: operator.cpu_seconds or 0)
        what = analysis.semantics[top.id].what + (f" of {top.objects[0]}" if top.objects else "")
        cpu_percent = percent((top.cpu_seconds or 0) / total)
        yield f"The run took {duration(total)} of CPU time, {cpu_percent} of it in the {what} ({named(top)})."


def _legs(analysis: Analysis, part: CostPart) -> str:
    if part.legs == 1:
        return ""
    union = analysis.plan.operators[analysis.structure.unions[part.operators[0].id]]
    return f"similar work in {part.legs} places under {named(union)}, such as "


def _work(analysis: Analysis, part: CostPart) -> str:
    top = part.operators[0]
    names = ", ".join(named(op) for op in part.operators if op is top or analysis.cost_fractions[op.id] >= 0.05)
    what = analysis.semantics[top.id].what if top.kind is not Kind.OTHER else "operator"
    access = analysis.accesses.get(top.id)
    if access is None:
        target = f" {'on' if top.kind is Kind.WRITE else 'of'} {top.objects[0]}" if top.objects else ""
        inputs = analysis.inputs(top)
        known = [_rows_out(analysis, below) for below in inputs if below.rows.value is not None]
        known = [sum(known)] if known[2:] else known
        if top.kind is Kind.SHIP and top.rows.value is not None:
            return f"the {what}{target} ({names}), which ships {short_number(_rows_out(analysis, top))} rows"
        rows = f" of {' and '.join(map(short_number, known))} rows" if known and not target else target
        return f"the {what}{rows} ({names})"
    use = analysis.use_at[top.id]
    runs = best_figures(analysis, access).runs
    if runs > 1:
        subject = f"{long_number(round(runs))} {'full scans' if access.is_whole else 'probes'} of {use.name}"
    elif any(item.finds_nearest for item in use.accesses):
        subject = f"the search of a vector index for the nearest rows of {use.name}"
    else:
        subject = f"the index access to {use.name}" if top.kind is Kind.FETCH else f"the {what} of {use.name}"
    return f"{subject} ({names})" + ("" if top.rows.value is None else f", which {_reading(analysis, use)}")


def _reading(analysis: Analysis, use: TableUse) -> str:
    """`reads 3M rows and keeps 5 by the metrics (estimated: 1.5M)`."""
    heaviest, work = use.heaviest
    read = best_figures(analysis, heaviest).read
    _, kept, runs, origin = best_figures(analysis, use.accesses[0])
    kept, verb = kept or 0, "" if runs > 1 else "s"
    if use.measured_rows is not None:
        source = f" {origin} (estimated: {short_number(use.rows_kept)})"
    else:
        source = f" {origin}" if origin == IN_THE_RUN else ""
    if not work.is_counted or read is None:
        return f"return{verb} {_rows(kept)}{source}"
    amount = f"{short_number(read)} index entries" if heaviest.object.is_index and read >= 2 else _rows(read)
    keeps = f" and keep{verb} {short_number(kept)}" if use.stops_early <= kept < read * NEARLY_ALL else ""
    if not use.stops_early:
        return f"read{verb} {amount}{keeps}{source}"
    if runs > 1:
        return f"stop early, after about {amount}{keeps}"
    if analysis.row_limits.is_guess:
        skipped = ", having also read the rows that the OFFSET skips" if _has_offset(analysis) else ""
        return f"stops as soon as the row limit is reached{skipped}"
    return f"stops at the row limit, after about {amount}{keeps}"


def _has_offset(analysis: Analysis) -> bool:
    return bool(_OFFSET.search(code_only(analysis.plan.statement or "")))


def _rows(number: float) -> str:
    return "1 row" if short_number(number) == "1" else f"{short_number(number)} rows"
