"""What stands under an operator: its keys, its predicates with what each keeps, and its data partitions."""

from collections.abc import Iterator

from explainer.ir import Kind, Operator, Predicate, Role
from explainer.properties import Analysis
from explainer.properties.accesses import KEY_ROLES, Access
from explainer.sql.expressions import Column, equality
from explainer.wording.operators import detail, key_names, object_names
from explainer.wording.predicates import key_conditions, predicate_text
from explainer.wording.text import counted, fraction, short_number, shortened

_LONGEST_PREDICATE = 100
_MOST_PREDICATES = 5
_NOTABLE_SIZE = 1000


def described_detail(analysis: Analysis, operator: Operator) -> str:
    """What stands beside an operator's name. An index shows its columns, and its table for a generated name."""
    access = analysis.accesses.get(operator.id)
    if not access or not access.object.is_index:
        return detail(operator)
    entry, generated = analysis.catalog.entry(access.object), analysis.dialect.generated_name
    columns = (
        f" ({key_names(entry.index_facts.columns)})"
        if entry and entry.index_facts and entry.index_facts.columns
        else ""
    )
    name = str(access.object)
    if access.table and generated and generated.fullmatch(access.object.name):
        name = f"{access.table}" if columns else f"an index of {access.table}"
    return name + columns + detail(operator).removeprefix(object_names([operator])[0])


def condition_lines(analysis: Analysis, operator: Operator, in_full: bool = False) -> Iterator[str]:
    access = analysis.accesses.get(operator.id)
    texts = list(_keys(analysis, access)) if access else []
    if access and (extent := list(_extent(analysis, access))):
        texts[-1:] = ["; ".join([*texts[-1:], *extent])]
    if joined := [predicate_text(analysis, operator, item) for item in operator.predicates if item.role is Role.JOIN]:
        texts.append(f"on {' AND '.join(joined)}")
    # A list prefetch tests its index's keys again, which then keep every row.
    rechecked = (
        {item.text for item in analysis.structure.leaves[operator.input_ids[0]].predicates}
        if operator.kind is Kind.FETCH and operator.input_ids
        else set()
    )
    filters = [
        item for item in operator.predicates if item.role not in (Role.JOIN, *KEY_ROLES) and item.text not in rechecked
    ]
    shown = filters if in_full else filters[:_MOST_PREDICATES]
    texts += [_with_share(predicate_text(analysis, operator, item), item, in_full) for item in shown]
    if hidden := len(filters) - len(shown):
        texts.append(f"and {counted(hidden, 'more predicate')}")
    yield from texts if in_full else (shortened(text, 2 * _LONGEST_PREDICATE) for text in texts)


def _with_share(text: str, predicate: Predicate, in_full: bool = False) -> str:
    factor = predicate.filter_factor
    text = text if in_full else shortened(text, _LONGEST_PREDICATE)
    return f"{text} keeps {fraction(factor)}" if factor is not None and 0 <= factor <= 1 else text


def _keys(analysis: Analysis, access: Access) -> Iterator[str]:
    probes, others = [], []
    for text, predicate in key_conditions(analysis, access):
        if column := _probed_column(analysis, access, predicate):
            probes.append(column)
        elif text:
            others.append(f"key {_with_share(text, predicate)}")
    yield from [f"key {', '.join(probes)}, from each outer row"] if probes else []
    yield from others
    if access.operator.scan and (columns := access.operator.scan.keyed_columns):
        yield f"key {', '.join(key.text for key in columns)}"


def _probed_column(analysis: Analysis, access: Access, predicate: Predicate) -> str | None:
    """The column of a key that the join above already spells."""
    operator = access.operator
    while not operator.join and operator.id in analysis.parents:
        operator = analysis.parents[operator.id]
    if any(item.text == predicate.text for item in operator.predicates):
        own = (side for side in equality(predicate.expression) or () if isinstance(side, Column))
        return next((column.name for column in own if column.qualifier == (access.object.alias,)), None)
    return None


def _extent(analysis: Analysis, access: Access) -> Iterator[str]:
    if access.object.is_index and access.is_whole:
        yield "no key: the whole index is read"
    elif access.object.is_index and (access.object_rows or 0) >= _NOTABLE_SIZE:
        yield f"the index has {short_number(access.object_rows)} entries"
    scan = access.operator.scan
    if scan and (read := scan.data_partitions_read):
        entry = access.table and analysis.catalog.entry(access.table)
        if entry and entry.data_partitions:
            yield f"{read} of {counted(entry.data_partitions, 'data partition')}"
        else:
            yield counted(read, "data partition")
