"""Where the cost goes, in words."""

from collections.abc import Iterator
from typing import NamedTuple

from explainer.ir import Kind, ObjectKind, Operator, Shows
from explainer.properties import Analysis
from explainer.properties.structure import MANY_LEGS
from explainer.properties.work import TableUse
from explainer.wording.operators import named
from explainer.wording.text import duration, long_number, percent, short_number

_MOST_PARTS = 3
_SMALL_SHARE = 0.25
_MUCH_KEPT, _MOST_KEPT = 0.03, 0.2


class CostPart(NamedTuple):
    """One piece of work: an operator, or an index scan with the fetch of its rows."""

    operators: list[Operator]  # From the top down.
    share: float
    legs: int = 1  # How many legs of a union do such work. The operators are the costliest one's.


def cost_parts(analysis: Analysis) -> list[CostPart]:
    """The few that carry most of the cost, the costliest first."""
    groups: dict[int, list[Operator]] = {}
    tops: dict[int, int] = {}
    for operator in analysis.operators:
        top = tops.get(operator.id, operator.id)
        groups.setdefault(top, []).append(operator)
        if operator.kind is Kind.FETCH or (top != operator.id and operator.kind is not Kind.JOIN):
            tops.update(dict.fromkeys(operator.input_ids[: 1 if operator.kind is Kind.FETCH else None], top))
    parts = [CostPart(group, sum(analysis.shares.get(op.id, 0) for op in group)) for group in groups.values()]
    chosen: list[CostPart] = []
    for part in sorted(_legs_added_up(analysis, parts), key=lambda part: -part.share)[:_MOST_PARTS]:
        if part.share > (0.1 if chosen else 0) and sum(item.share for item in chosen) < 0.8:
            chosen.append(part)
    return chosen


def _legs_added_up(analysis: Analysis, parts: list[CostPart]) -> Iterator[CostPart]:
    """Many small legs of a union can be the whole cost."""
    alike: dict[tuple[int, str], list[CostPart]] = {}
    for part in parts:
        top = part.operators[0]
        if top.id in analysis.structure.unions and part.share <= _SMALL_SHARE:
            alike.setdefault((analysis.structure.unions[top.id], top.name), []).append(part)
        else:
            yield part
    for legs in alike.values():
        if len(legs) < MANY_LEGS:
            yield from legs
        else:
            yield CostPart(max(legs, key=lambda leg: leg.share).operators, sum(leg.share for leg in legs), len(legs))


def costliest(analysis: Analysis) -> list[Operator]:
    """The operators to highlight, the costliest first."""
    operators = (operator for part in cost_parts(analysis) for operator in part.operators)
    return sorted((op for op in operators if analysis.shares[op.id] >= 0.1), key=lambda op: -analysis.shares[op.id])


def cost_sentence(analysis: Analysis) -> str:
    """`94% of the cost is 136 probes of SALES (FETCH 7, IXSCAN 8).` Empty without costs or times."""
    clauses = [
        f"{percent(part.share)}{'' if index else ' of the cost'} is {_legs(analysis, part)}{_work(analysis, part)}"
        for index, part in enumerate(cost_parts(analysis))
    ]
    return " ".join([f"{'; '.join(clauses)}."] * bool(clauses) + list(_measured_time(analysis)))


def why_it_costs(analysis: Analysis) -> list[str]:
    """For a costly plan that draws no advice: why its largest part is needed, as far as the text shows."""
    parts = cost_parts(analysis)
    if not parts or not analysis.dialect.trivial_cost or (analysis.run_cost or 0) < analysis.dialect.trivial_cost:
        return []
    top = parts[0].operators[0]
    if use := analysis.use_at.get(top.id):
        return [_why_read(analysis, use)] if use.heaviest[1].is_counted and use.rows_read else []
    if top.kind is Kind.WRITE:
        return ["Most of its cost is the change itself, with its indexes and its log."]
    rows = sum(analysis.rows_out(below) for below in analysis.inputs(top))
    if top.kind in (Kind.JOIN, Kind.SORT, Kind.GROUP) and rows:
        return [f"The {analysis.semantics[top.id].what} is costly because {_rows(rows)} go through it."]
    return []


def _why_read(analysis: Analysis, use: TableUse) -> str:
    kept = min(1.0, use.rows_kept / use.rows_read)
    if use.top.objects[0].kind is ObjectKind.COLUMN_TABLE:
        return f"{use.name} is organized by column, so scanning it is the way to read it."
    if use.stops_early:
        return f"It reads {use.name} only as far as its first rows are needed."
    if kept < _MUCH_KEPT and Shows.PREDICATES not in analysis.plan.shows:
        return f"Whether an index could narrow the read of {use.name}, only the predicates in Plan Details can tell."
    if not use.is_whole:
        needed = "all" if kept > 0.995 else percent(kept)
        return f"It reads {use.name} by key, and keeps {needed} of the {_rows(use.rows_read)} that this finds."
    reader = use.top
    while analysis.rows_out(reader) >= use.rows_read * _MUCH_KEPT:
        reader = analysis.parents.get(reader.id, analysis.root)
        if reader.kind in (Kind.ROOT, Kind.GROUP, Kind.WRITE) or _feeds_grouping(analysis, reader):
            used = f"it uses {'all' if kept > 0.995 else percent(kept)} of it"
            return f"It reads all of {use.name} because {used}{', too much for an index to pay' * (kept < _MOST_KEPT)}."
    if Shows.PREDICATES not in analysis.plan.shows:
        return f"Whether an index could spare the scan of {use.name}, only Plan Details can tell."
    return f"It reads all of {use.name}, of which {named(reader)} keeps little; no index was found that would pay."


def _feeds_grouping(analysis: Analysis, operator: Operator) -> bool:
    """A sort can aggregate as it goes."""
    scan = analysis.parents.get(operator.id) if operator.sort else None
    return bool(scan and analysis.parents.get(scan.id, scan).group)


def _measured_time(analysis: Analysis) -> Iterator[str]:
    if total := sum(operator.cpu_seconds or 0 for operator in analysis.operators):
        top = max(analysis.operators, key=lambda operator: operator.cpu_seconds or 0)
        what = analysis.semantics[top.id].what + (f" of {top.objects[0]}" if top.objects else "")
        share = percent((top.cpu_seconds or 0) / total)
        yield f"The run took {duration(total)} of CPU time, {share} of it in the {what} ({named(top)})."


def _legs(analysis: Analysis, part: CostPart) -> str:
    if part.legs == 1:
        return ""
    union = analysis.plan.operators[analysis.structure.unions[part.operators[0].id]]
    return f"like work in {part.legs} places under {named(union)}, such as "


def _work(analysis: Analysis, part: CostPart) -> str:
    top = part.operators[0]
    names = ", ".join(named(op) for op in part.operators if op is top or analysis.shares[op.id] >= 0.05)
    what = analysis.semantics[top.id].what if top.kind is not Kind.OTHER else "operator"
    access = analysis.accesses.get(top.id)
    if access is None:
        target = f" of {top.objects[0]}" if top.objects else ""
        inputs = analysis.inputs(top)
        known = [analysis.rows_out(below) for below in inputs if below.rows.value is not None]
        known = [sum(known)] if known[2:] else known
        if top.kind is Kind.SHIP and top.rows.value is not None:
            return f"the {what}{target} ({names}), which ships {short_number(analysis.rows_out(top))} rows"
        rows = f" of {' and '.join(map(short_number, known))} rows" if known and not target else target
        return f"the {what}{rows} ({names})"
    use = analysis.use_at[top.id]
    if use.runs > 1:
        subject = f"{long_number(round(use.runs))} {'whole scans' if access.is_whole else 'probes'} of {use.name}"
    elif any(item.finds_nearest for item in use.accesses):
        subject = f"the search of a vector index for the nearest rows of {use.name}"
    else:
        subject = f"the read of {use.name} by index" if top.kind is Kind.FETCH else f"the {what} of {use.name}"
    if top.rows.value is None:
        return f"{subject} ({names})"
    verb, (heaviest, work) = "" if use.runs > 1 else "s", use.heaviest
    if not work.is_counted:
        return f"{subject} ({names}), which return{verb} {_rows(use.rows_kept)}"
    if use.stops_early and use.runs == 1 and analysis.row_limits.is_guess:
        return f"{subject} ({names}), which stop{verb} as soon as the row limit is reached"
    read = (
        f"{short_number(work.read)} index entries" if heaviest.object.is_index and work.read >= 2 else _rows(work.read)
    )
    keeps = (
        f" and keep{verb} {short_number(use.rows_kept)}" if use.stops_early <= use.rows_kept < work.read * 0.995 else ""
    )
    where = "early" if use.runs > 1 else "at the row limit"
    does = f"stop{verb} {where}, after about" if use.stops_early else f"read{verb}"
    return f"{subject} ({names}), which {does} {read}{keeps}"


def _rows(number: float) -> str:
    return "1 row" if short_number(number) == "1" else f"{short_number(number)} rows"
