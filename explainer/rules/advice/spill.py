from math import ceil

from explainer.dialects import DB2, NEOVIEW
from explainer.ir import Operator
from explainer.ir.actions import Knob, Set
from explainer.properties import Analysis
from explainer.rules.rule import ANY_OTHER, Claim, Claims, Options, rule
from explainer.rules.support.reads import is_overestimated, rows_of
from explainer.wording.operators import named
from explainer.wording.text import long_number

_MEGABYTE = 2**20
_PAGES_PER_MEGABYTE = 256  # SORTHEAP counts pages of 4 KB.
_LARGEST_HEAP = 1024 * _MEGABYTE  # Every sort in the database may take this much.
_GUESSED_ROW_BYTES = 32
_RAISE_HEAP = "if SORTHEAP is not self-tuned and SHEAPTHRES_SHR has room, raise it"
_HASH_REMEDY = "raise the sort heap, or filter the inner side further"


@rule(
    "spill",
    floor=4_096_000,
    unit="bytes over",
    remedy={
        DB2: "raise the sort heap, select fewer columns, or add an index that gives the order",
        NEOVIEW: "allow the operator more memory, select fewer columns, or spread the work over more ESPs",
        ANY_OTHER: "allow the operator more memory, or select fewer columns",
    },
)
def spill(analysis: Analysis, options: Options) -> Claims:
    """A sort or a hash table does not fit its memory.

    What does not fit is written to disk and read again. A sort's size is the plan's own; a hash
    table's is a guess of 32 bytes for each inner row. Where the figures of a run show whether an
    operator spilled, they decide, whatever the floor. The help names a sort heap that would hold
    it, where the size is known and at most 1 GB.

    Example: samples/advice/spill.exfmt
    """
    heap = analysis.plan.sort_heap_bytes
    for operator in analysis.operators:
        sort, held = operator.sort, analysis.inputs(operator)[-1:]
        if operator.spilled is not None:
            if operator.spilled:
                message = f"{named(operator)} ran out of memory and spilled to disk"
                remedy = _HASH_REMEDY if heap and operator.join else None
                yield Claim(operator, message, remedy=remedy, rank_share=analysis.cost_fractions.get(operator.id))
        elif (sort or operator.join) and held and is_overestimated(analysis, held[0]):
            continue
        elif sort and sort.spilled_bytes and sort.spilled_bytes >= options.floor:
            message = f"{named(operator)} is expected to spill {_size(sort.spilled_bytes)} to disk"
            yield _claim(analysis, operator, message, max(sort.bytes or 0, sort.spilled_bytes))
        elif heap and sort and sort.bytes and sort.bytes - heap >= options.floor:
            message = f"{named(operator)} sorts {_size(sort.bytes)} in a sort heap of {_size(heap)}"
            yield _claim(analysis, operator, message, sort.bytes)
        elif heap and analysis.semantics[operator.id].builds_hash_table:
            for inner in analysis.inputs(operator)[1:2]:
                size = (inner.rows.value or 0) * _GUESSED_ROW_BYTES
                if size - heap >= options.floor:
                    message = (
                        f"{named(operator)} may spill: its hash table of {rows_of(analysis, inner)} takes "
                        f"roughly {_size(size)}, and the sort heap is {_size(heap)}"
                    )
                    yield _claim(analysis, operator, message, size)


def _claim(analysis: Analysis, operator: Operator, message: str, size: float) -> Claim:
    heap = analysis.plan.sort_heap_bytes
    # A sort's own cost has its spill, and its reader's the reading back. A hash table's size is only a guess.
    both = (operator, analysis.parents[operator.id])
    share = (
        sum(analysis.cost_fractions[item.id] for item in both) if analysis.cost_fractions and operator.sort else None
    )
    if not heap or not heap < size <= _LARGEST_HEAP:
        return Claim(operator, message, remedy=_HASH_REMEDY if operator.join else None, cost_share=share)
    less = "filter the inner side further" if operator.join else "select fewer columns, or index the sort's keys"
    fix = Set(Knob.SORT_HEAP, ceil(size / _MEGABYTE) * _PAGES_PER_MEGABYTE)
    return Claim(operator, message, remedy=f"{less}; or, {_RAISE_HEAP}", fixes=(fix,), cost_share=share)


def _size(size: float) -> str:
    return f"{long_number(size / _MEGABYTE)} MB"
