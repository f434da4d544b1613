"""Predicates as a DBA would write them, and the lines under an operator: keys, filters and data partitions."""

import re
from collections.abc import Iterator

from explainer import sql
from explainer.ir import Kind, Operator, Predicate, Role
from explainer.properties import Analysis
from explainer.properties.accesses import KEY_ROLES, RANGE_ENDS, Access, data_partition_count, range_ends
from explainer.properties.row_limits import tests_row_numbers
from explainer.properties.sources import ColumnTerm
from explainer.sql.expressions import Column, equality
from explainer.sql.parser import conjunct_texts, parse_expression
from explainer.wording.operators import detail, key_names, object_names
from explainer.wording.properties import owner_name
from explainer.wording.text import counted, filter_factor_text, short_number, shortened

_NUMBERED_TABLE = re.compile(r"(\w\.\w+) AS Q\d+\b")


def predicate_text(analysis: Analysis, operator: Operator, predicate: Predicate) -> str:
    """With table names in place of the optimizer's Q numbers. A scan's own columns are not qualified."""
    return " AND ".join(_with_tables(analysis, operator, text) for text in _conjuncts(predicate.text))


def _conjuncts(text: str) -> list[str]:
    """Without the brackets around each, unless an OR needs them."""
    texts = conjunct_texts(text) or [text]
    has_or = [any(token[0].upper() == "OR" for token in sql.tokens(part)) for part in texts]
    return [f"({part})" if needs and texts[1:] else part for part, needs in zip(texts, has_or, strict=True)]


def _with_tables(analysis: Analysis, operator: Operator, text: str) -> str:
    own = analysis.columns.sources.read_by.get(operator.id)
    tokens = list(sql.tokens(text))
    parts, end, index = [], 0, 0
    while index < len(tokens):
        last = index
        while (
            last + 2 < len(tokens) and tokens[last + 1][0] == "." and tokens[last + 2].lastgroup in ("word", "quoted")
        ):
            last += 2
        name = text[tokens[index].start() : tokens[last].end()]
        is_call = last + 1 < len(tokens) and tokens[last + 1][0] == "("
        if last > index and not is_call and isinstance(column := parse_expression(name), Column) and column.qualifier:
            term = analysis.columns.term(column, operator.id)
            # A query block's column goes by the name of the table's column that it stands for.
            is_traced = isinstance(term, ColumnTerm) and term.source is not None and term.name != column.name
            bare = term.name if is_traced and isinstance(term, ColumnTerm) else tokens[last][0]
            is_own = own is not None and isinstance(term, ColumnTerm) and term.source == own
            parts += [text[end : tokens[index].start()], bare if is_own else f"{owner_name(analysis, column)}.{bare}"]
            end = tokens[last].end()
        index = last + 1
    line = sql.one_line("".join([*parts, text[end:]]))
    return _NUMBERED_TABLE.sub(r"\1", line) if analysis.dialect.numbered_alias and "'" not in line else line


def key_conditions(analysis: Analysis, access: Access) -> Iterator[tuple[str, Predicate]]:
    """The start and stop keys. A range whose two ends are printed as equalities becomes one condition."""
    operator = access.operator
    ends = {item.role: item for item in operator.predicates if item.role in RANGE_ENDS}
    yield from ((predicate_text(analysis, operator, item), item) for item in access.keys if item.role not in ends)
    bounds = [
        {name: _with_tables(analysis, operator, value) for name, value in end.items() if value}
        for end in range_ends(operator)
    ]
    for name in bounds[0] | bounds[1]:
        low, high = (side.get(name) for side in bounds)
        if name != analysis.dialect.salt_column:
            limits = [f"{name} {sign} {value}" for sign, value in ((">=", low), ("<=", high)) if value]
            yield f"{name} = {low}" if low == high else " AND ".join(limits), next(iter(ends.values()))


_MAX_PREDICATE_LENGTH = 100
_MAX_PREDICATES_SHOWN = 5
_MIN_INDEX_ENTRIES_SHOWN = 1000


def described_detail(analysis: Analysis, operator: Operator) -> str:
    """The text beside an operator's name. An index shows its columns, and its table in place of a generated name."""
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
    if tests_row_numbers(analysis, operator):
        yield "applies the row limit"
        return
    access = analysis.accesses.get(operator.id)
    texts = list(_keys(analysis, access)) if access else []
    if access and (extent := list(_extent(analysis, access))):
        texts[-1:] = ["; ".join([*texts[-1:], *extent])]
    if joined := [predicate_text(analysis, operator, item) for item in operator.predicates if item.role is Role.JOIN]:
        texts.append(f"on {' AND '.join(joined)}")
    # The FETCH of a list prefetch reapplies the index's predicates, which filter nothing the second time.
    rechecked = (
        {item.text for item in analysis.structure.leaves[operator.input_ids[0]].predicates}
        if operator.kind is Kind.FETCH and operator.input_ids
        else set()
    )
    filters = [
        item for item in operator.predicates if item.role not in (Role.JOIN, *KEY_ROLES) and item.text not in rechecked
    ]
    shown = filters if in_full else filters[:_MAX_PREDICATES_SHOWN]
    texts += [_with_filter_factor(predicate_text(analysis, operator, item), item, in_full) for item in shown]
    if hidden := len(filters) - len(shown):
        texts.append(f"and {counted(hidden, 'more predicate')}")
    yield from texts if in_full else (shortened(text, 2 * _MAX_PREDICATE_LENGTH) for text in texts)


def _with_filter_factor(text: str, predicate: Predicate, in_full: bool = False) -> str:
    factor = predicate.filter_factor
    text = text if in_full else shortened(text, _MAX_PREDICATE_LENGTH)
    return f"{text} (filter factor {filter_factor_text(factor)})" if factor is not None and 0 <= factor <= 1 else text


def _keys(analysis: Analysis, access: Access) -> Iterator[str]:
    probes, others = [], []
    for text, predicate in key_conditions(analysis, access):
        if column := _probed_column(analysis, access, predicate):
            probes.append(column)
        elif text:
            others.append(f"key {_with_filter_factor(text, predicate)}")
    yield from [f"key {', '.join(probes)}, from each outer row"] if probes else []
    yield from others
    if access.operator.scan and (columns := access.operator.scan.keyed_columns):
        yield f"key {', '.join(key.text for key in columns)}"


def _probed_column(analysis: Analysis, access: Access, predicate: Predicate) -> str | None:
    """The key's column, if the key is a join predicate that the join above already shows."""
    operator = access.operator
    while not operator.join and operator.id in analysis.parents:
        operator = analysis.parents[operator.id]
    if any(item.text == predicate.text for item in operator.predicates):
        own = (side for side in equality(predicate.expression) or () if isinstance(side, Column))
        return next((column.name for column in own if column.qualifier == (access.object.alias,)), None)
    return None


def _extent(analysis: Analysis, access: Access) -> Iterator[str]:
    work, size = analysis.work[access.operator.id], access.object_rows or 0
    if access.finds_nearest:
        yield "searched for the nearest rows"
    elif work.stops_early and access.operator.kind is Kind.SCAN:
        yield "stops early"
    elif access.object.is_index and access.is_whole:
        yield "no start or stop key: the whole index is read"
    elif access.object.is_index and not work.is_counted and _MIN_INDEX_ENTRIES_SHOWN <= size <= 10 * work.kept:
        yield f"the index has {short_number(size)} entries"
    scan = access.operator.scan
    if scan and scan.guesses_partitions and scan.eliminates_partitions:
        yield "data partitions are eliminated at run time"
    elif scan and (read := scan.data_partitions_read):
        if total := data_partition_count(analysis, access):
            yield f"{read} of {counted(total, 'data partition')}"
        else:
            yield counted(read, "data partition")
