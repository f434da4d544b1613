"""A run's figures as GET STATISTICS prints them, with one executor node for each operator."""

from collections.abc import Iterator

from explainer.dialects.neoview import lookup
from explainer.dialects.neoview.fields import node_name
from explainer.ir import Operator, Plan

_HEADING = "   LC   RC   Id PaId ExId Frag TDBName                Dispatches  OperCPUTime  EstRowsUsed  ActRowsUsed"
_SCRATCH_HEADING = (
    "Id TDBName Mode DOP TopN BMOPhase InterimRowCount CPUTime BMOHeapUsed BMOHeapAllocated BMOHeapWM EstMemory "
    "BMOSpaceBufSz BMOSpaceBufCnt FileCnt ScrIOSize ScrIORead ScrIOWritten ScrIOTime ScrIOMaxTime"
)


def statistics_lines(plan: Plan, number: int) -> Iterator[str]:
    operators = plan.operators.values()
    if not any(operator.actual_rows.text or operator.cpu_seconds is not None for operator in operators):
        return
    statement = plan.statement or ""
    yield from ("", ">>get statistics;", f"{'Qid':<25}PLAN_{number}")
    yield from f"{'Source String':<25}{statement}".splitlines()
    yield from (f"{'SQL Source Length':<25}?", "", _HEADING, "")
    requests = {plan.root: 1.0}
    for operator, _, parent, _ in plan.walk():
        below, rows = operator.input_ids, _total(operator, requests[operator.id])
        requests |= dict.fromkeys(below, requests[operator.id])
        if below[1:] and lookup(operator.name).repeats_inner:
            requests[below[1]] = _total(plan.operators[below[0]], requests[operator.id]) or 1
        ids = (*(*below, ".", ".")[:2], operator.id, parent.id if parent else ".", operator.id, 0)
        cpu = None if operator.cpu_seconds is None else round(operator.cpu_seconds * 1e6)
        figures = "".join(f" {'?' if figure is None else f'{figure:,}':>12}" for figure in (None, cpu, None, rows))
        yield f"{''.join(f' {id:>4}' for id in ids)} {node_name(operator.name):<20}{figures}"
    if measured := [operator for operator in operators if operator.spilled is not None]:
        yield from ("", _SCRATCH_HEADING)
        yield from (f"{op.id} {node_name(op.name)}{' ?' * 12} {int(bool(op.spilled))} ? ? ? ? ?" for op in measured)
    yield from ("", "--- SQL operation complete.")


def _total(operator: Operator, requests: float) -> int | None:
    return None if operator.actual_rows.value is None else round(operator.actual_rows.value * requests)
