"""Plan Details: a block for each operator that the plan describes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from explainer.dialects.db2 import split_name
from explainer.dialects.db2.arguments import ARGUMENTS_SHOWN, PREDICATE_ROLES, PREDICATES_SHOWN, ROWS_BY_PARTITION
from explainer.dialects.db2.descriptions import ARGUMENT_DESCRIPTIONS, OPERATOR_DESCRIPTIONS, PLACES, PREDICATE_HEADINGS
from explainer.ir import Kind, Operator, Plan, Predicate, Role, Shows, Stream
from explainer.output.native.db2_arguments import arguments
from explainer.output.native.text import exact, heading, labelled

_COLUMNS_WIDTH = 45
_MAP_ID = re.compile(r"map (-?\d+)")


class _Edge(NamedTuple):
    number: int
    reader: int
    stream: Stream


def detail_lines(plan: Plan) -> Iterator[str]:
    inputs: dict[int, list[_Edge]] = defaultdict(list)
    outputs: dict[object, list[_Edge]] = defaultdict(list)
    for edge in _edges(plan):
        inputs[edge.reader].append(edge)
        outputs[edge.stream.source].append(edge)
    operators = [plan.operators[id] for id in sorted(plan.operators)]
    described = [operator for operator in operators if operator.described]
    predicate_numbers: dict[str, int] = {}
    yield from ["Plan Details:", "-" * 13, "", ""]
    for operator in described:
        yield from [_title(operator), *_costs(operator), *_additions(plan, operator), "", *_arguments(plan, operator)]
        if operator.predicates:
            yield from heading("Predicates", "\t\t")
        for predicate in operator.predicates:
            yield from _predicate(predicate, predicate_numbers.setdefault(predicate.text, len(predicate_numbers) + 2))
        if operator.scan and operator.scan.eliminates_partitions:
            yield from [*heading("DP Elim Predicates", "\t\t"), ""]
        yield from _streams(plan, operator, inputs[operator.id], outputs[operator.id])
    if len(described) == 1 < len(operators) and described[0].id == plan.root:
        # The root has no output stream, so only the start of the next block shows that its own is whole.
        yield from [_title(operators[1]), ""]


def _edges(plan: Plan) -> Iterator[_Edge]:
    """Db2 numbers a stream after all those below it."""
    numbers = count(1)
    seen = {plan.root}
    pending = [(plan.root, stream, False) for stream in reversed(plan.operators[plan.root].inputs)]
    while pending:
        reader, stream, expanded = pending.pop()
        source = stream.source
        if expanded or not isinstance(source, int) or source in seen:
            yield _Edge(next(numbers), reader, stream)
        else:
            seen.add(source)
            pending.append((reader, stream, True))
            pending.extend((source, below, False) for below in reversed(plan.operators[source].inputs))


def _title(operator: Operator) -> str:
    name = split_name(operator.name).base
    return f"\t{operator.id}) {name:<6}: ({OPERATOR_DESCRIPTIONS.get(name, name)})"


def _costs(operator: Operator) -> Iterator[str]:
    costs = {name: value for name, value in operator.fields if not name.isupper()}
    typed = {"Cumulative Total Cost": operator.cost, "Cumulative I/O Cost": operator.io_cost}
    costs |= {name: figure.text for name, figure in typed.items() if figure.value is not None}
    return (labelled(name, value, 2) for name, value in costs.items())


def _additions(plan: Plan, operator: Operator) -> Iterator[str]:
    """What db2exfmt has no line for. Without these, a fact that is not shown would read back as absent."""
    if not operator.shows_variant:
        yield labelled(ARGUMENTS_SHOWN, "No", 2)
    if Shows.PREDICATES not in plan.shows:
        yield labelled(PREDICATES_SHOWN, "No", 2)
    if counts := operator.actual_rows_by_partition:
        yield labelled(ROWS_BY_PARTITION, " ".join(f"{member}={exact(rows)}" for member, rows in counts), 2)


def _arguments(plan: Plan, operator: Operator) -> Iterator[str]:
    if values := arguments(plan, operator):
        yield from heading("Arguments", "\t\t")
        for name, value in values.items():
            yield f"\t\t{name:<8}: ({ARGUMENT_DESCRIPTIONS.get(name, name)})"
            yield from (f"\t\t\t{line}" for line in value.split("\n") if line)
        yield ""


def _predicate(predicate: Predicate, number: int) -> Iterator[str]:
    label = predicate.label
    role = next((PREDICATE_ROLES[word] for word in label.lower().split() if word in PREDICATE_ROLES), Role.FILTER)
    if role is not predicate.role or "Predicate" not in label:
        label = PREDICATE_HEADINGS.get(predicate.role, PREDICATE_HEADINGS[Role.FILTER])
    yield f"\t\t{number}) {label},"
    yield labelled("Subquery Input Required", "Yes" if predicate.needs_subquery else "No", 3)
    if predicate.masks_literals:
        yield labelled("Literals Masked", "Yes", 3)
    if predicate.filter_factor is not None:
        yield labelled("Filter Factor", exact(predicate.filter_factor), 3)
    if predicate.text:
        yield from ["", *heading("Predicate Text", "\t\t\t"), f"\t\t\t{predicate.text}"]
    yield from ["", ""]


def _streams(plan: Plan, operator: Operator, inputs: list[_Edge], outputs: list[_Edge]) -> Iterator[str]:
    # The table that an operator changes is drawn as its last input, and listed as an output.
    writes = operator.kind is Kind.WRITE and inputs and not isinstance(inputs[-1].stream.source, int)
    read, written = (inputs[:-1], inputs[-1:]) if writes else (inputs, [])
    incoming = [(edge, f"From {_source(edge.stream)}") for edge in read]
    outgoing = [(edge, f"To {_source(edge.stream)}") for edge in written]
    outgoing += [(edge, f"To Operator #{edge.reader}") for edge in outputs]
    for title, ends in (("Input Streams", incoming), ("Output Streams", outgoing)):
        if ends:
            yield from heading(title, "\t\t")
            for edge, end in ends:
                yield from [f"\t\t\t{edge.number}) {end}", "", *_stream(plan, edge.stream), ""]
            yield ""


def _source(stream: Stream) -> str:
    return f"Operator #{stream.source}" if isinstance(stream.source, int) else f"Object {stream.source}"


def _stream(plan: Plan, stream: Stream) -> Iterator[str]:
    if stream.rows.text:
        yield labelled("Estimated number of rows", stream.rows.text, 4)
    if isinstance(stream.source, int):
        actual = plan.operators[stream.source].actual_rows
        if actual.text and not (actual.text == "NA" and Shows.ACTUAL_ROWS in plan.shows):
            yield labelled("Actual number of rows", actual.text, 4)
    if stream.partitioning and (map_id := _MAP_ID.match(stream.partitioning.function)):
        yield labelled("Partition Map ID", map_id[1], 4)
    if stream.location:
        code, words = PLACES[stream.location]
        yield from [labelled("Partitioning", code, 4), "\t" * 8 + words]
    ordered = {key.text for key in stream.order}
    columns = [f"+{key.text}{'(D)' if key.descending else '(A)'}" for key in stream.order]
    rest = stream.columns[len(stream.order) :]
    if stream.columns[: len(stream.order)] != stream.order:
        rest = tuple(key for key in stream.columns if key.text not in ordered)
    columns += [f"+{key.text}{'(D)' if key.descending else ''}" for key in rest]
    yield from _column_list("Column Names", columns)
    keys = stream.partitioning.keys if stream.partitioning else ()
    yield from _column_list("Partition Column Names", (f"+{number}: {key.text}" for number, key in enumerate(keys, 1)))


def _column_list(title: str, columns: Iterable[str]) -> Iterator[str]:
    lines: list[str] = []
    for column in columns:
        if lines and len(lines[-1] + column) <= _COLUMNS_WIDTH:
            lines[-1] += column
        else:
            lines.append(column)
    if lines:
        yield from ["", *heading(title, "\t" * 4), *("\t" * 4 + line for line in lines)]
