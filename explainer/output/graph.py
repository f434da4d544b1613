"""db2exfmt's top-down drawing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from explainer.dialects import DIALECTS
from explainer.errors import UsageError
from explainer.ir import DataObject, Figure, Operator, Plan, Stream
from explainer.output.style import Style, joined
from explainer.workload import CheckedPlan

_GAP = 2
_MOST_CHARACTERS = 200_000_000  # A drawing's area grows with the square of a deep join's size.
_ABOVE = {"Rows": "rows", "Rows Actual": "actual_rows"}
_BELOW = {"Cost": "cost", "I/O": "io_cost"}


@dataclass(slots=True)
class _Cell:
    texts: list[str]  # One for each line of the band, padded to the length that it is centred by.
    depth: int
    children: list["_Cell"] = field(default_factory=list)
    axis: int = 0  # From the parent's axis, until the layout is done.


@dataclass(slots=True)
class _Outline:
    """The leftmost and rightmost column that a subtree covers in each band, from the bottom band up."""

    edges: list[list[int]]
    shift: int = 0  # To add to them all, so that moving a subtree takes one step.


def draw(checked_plans: Sequence[CheckedPlan], style: Style) -> str:
    return joined(graph_lines(checked.analysis.plan) for checked in checked_plans)


def graph_lines(plan: Plan) -> Iterator[str]:
    cells = _cells(plan)
    _lay_out(cells)
    bands: list[list[_Cell]] = [[] for _ in range(max(cell.depth for cell in cells) + 1)]
    for cell in cells:
        bands[cell.depth].append(cell)
    if sum(band[-1].axis for band in bands) * (len(cells[0].texts) + 1) > _MOST_CHARACTERS:
        raise UsageError(f"the graph of the plan on line {plan.line} is too large to draw; use the tree or html format")
    for band in bands:
        for row in range(len(band[0].texts)):
            if line := _line([(cell.axis + 1 - len(cell.texts[row]) // 2, cell.texts[row]) for cell in band]):
                yield line
        if joints := [_joint(cell) for cell in band if cell.children]:
            yield _line(joints)


def _line(pieces: list[tuple[int, str]]) -> str:
    parts = []
    column = 0
    for start, text in pieces:
        if text:
            parts.append(" " * (start - column) + text)
            column = max(start, column) + len(text)
    return "".join(parts).rstrip()


def _joint(cell: _Cell) -> tuple[int, str]:
    axes = [child.axis for child in cell.children]
    if len(axes) == 1:
        return cell.axis, "|"
    marks = {axes[0] + 2: "/", axes[1] - 2: "\\"} if len(axes) == 2 else dict.fromkeys(axes, "+")
    marks[cell.axis] = "+"
    return min(marks), "".join(marks.get(column, "-") for column in range(min(marks), max(marks) + 1))


def _cells(plan: Plan) -> list[_Cell]:
    """Depth first. A shared operator has its inputs only where it is first met."""
    operators = [operator for id, operator in plan.operators.items() if id != plan.root]
    above, below = (
        [label for label, name in labels.items() if any(getattr(operator, name).text for operator in operators)]
        for labels in (_ABOVE, _BELOW)
    )
    as_printed = DIALECTS[plan.dialect].draws_graph

    def number(figure: Figure) -> str:
        if figure.text and as_printed:
            return figure.text
        return "NA" if figure.value is None else f"{figure.value:g}"

    def operator_texts(operator: Operator) -> list[str]:
        name = operator.name.ljust(6)
        id = f"({operator.id:4d})"
        # db2exfmt starts the id where the name starts. Neoview's long names look better with it centred.
        id = id.ljust(len(name)) if as_printed else id
        if operator.id == plan.root:
            return [*above, name, id, *below]
        figures = {label: number(getattr(operator, name)) for label, name in (_ABOVE | _BELOW).items()}
        return [*(figures[label] for label in above), name, id, *(figures[label] for label in below)]

    def object_texts(item: DataObject, stream: Stream) -> list[str]:
        rows = [number(stream.rows) if as_printed else "", "NA"][: len(above)]
        kind = f"{item.label}: {item.schema:<8}" if item.schema else f"{item.label}:"
        return [*rows, kind, item.name, item.alias, ""]

    height = len(above) + 2 + max(len(below), 1)
    cells: list[_Cell] = []
    expanded: set[int] = set()
    pending: list[tuple[Stream, _Cell | None]] = [(Stream(plan.root), None)]
    while pending:
        stream, parent = pending.pop()
        source = stream.source
        texts = operator_texts(plan.operators[source]) if isinstance(source, int) else object_texts(source, stream)
        cell = _Cell([*texts, ""][:height], parent.depth + 1 if parent else 0)
        cells.append(cell)
        if parent:
            parent.children.append(cell)
        if isinstance(source, int) and source not in expanded:
            expanded.add(source)
            pending.extend((below_stream, cell) for below_stream in reversed(plan.operators[source].inputs))
    return cells


def _lay_out(cells: list[_Cell]) -> None:
    outlines: list[_Outline] = []
    for cell in reversed(cells):
        outline = outlines.pop() if cell.children else _Outline([])
        for child in cell.children[1:]:
            child.axis, outline = _put_beside(outline, outlines.pop())
        axes = [child.axis for child in cell.children] or [0]
        middle = axes[-1] // 2
        # A joint has one + more than it has children, so the parent must not stand right over one.
        middle -= middle in axes[1:-1]
        for child in cell.children:
            child.axis -= middle
        outline.shift -= middle
        width = max(map(len, cell.texts))
        left = 1 - width // 2 - outline.shift
        outline.edges.append([left, left + width - 1])
        outlines.append(outline)
    cells[0].axis = 1 - min(left for left, _ in outlines[0].edges) - outlines[0].shift
    for cell in cells:
        for child in cell.children:
            child.axis += cell.axis


def _put_beside(left: _Outline, right: _Outline) -> tuple[int, _Outline]:
    """How far right the second subtree must go, and the outline of both. The time is the shallower one's."""
    shared = list(zip(reversed(left.edges), reversed(right.edges), strict=False))
    distance = max(one[1] + left.shift - other[0] - right.shift for one, other in shared) + _GAP + 1
    right.shift += distance
    for one, other in shared:
        one[1] = other[1] + right.shift - left.shift
        other[0] = one[0] + left.shift - right.shift
    return distance, left if len(left.edges) >= len(right.edges) else right
