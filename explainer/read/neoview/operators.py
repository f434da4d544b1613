"""Turn the printed fields of an operator into its typed facts."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from explainer.dialects import neoview
from explainer.dialects.neoview import lookup
from explainer.dialects.neoview.fields import DAM_TRANSACTION, ERROR_ACTIONS, ERROR_CODES, OPTION_CODES
from explainer.ir import (
    Exchange,
    Form,
    Group,
    Join,
    Kind,
    Operator,
    Partitioning,
    Predicate,
    Role,
    Route,
    Scan,
    Scheme,
    Side,
    Sort,
    Stream,
    Union,
    Window,
)
from explainer.read.figures import count, grouped_figure
from explainer.read.neoview.fields import equated_keys, key_list, node_map, partitioning
from explainer.read.neoview.records import OperatorRecord, data_object, listed_object
from explainer.read.neoview.table import exchange_sides

Values = Mapping[str, str]


def exchange(record: OperatorRecord, values: Values, form: Form, root: Values, marks_merges: bool) -> Exchange:
    """`root` holds the root's fields, where Trafodion puts the node maps."""
    if form is Form.TABLE:
        consumers, producers, marked = exchange_sides(values.get("DESCRIPTION", ""))
        merges = marked if marks_merges else None
    else:
        consumers, producers, merges = _side(values, "parent"), _side(values, "child"), _merges(record, values, form)
    route = lookup(record.name).route or Route.UNKNOWN
    one_each = (
        route is Route.FAN_IN
        and producers.processes is not None
        and consumers.processes == producers.processes
        and consumers.partitioning.scheme is not Scheme.REPLICATED
    )
    cpus = values.get("bottom_node_map")
    if route is Route.PROCESSES:
        cpus = cpus or root.get(f"esp_{values.get('fragment_id')}_node_map")
    many_senders = False if one_each else producers.many
    keys = key_list(values.get("merged_order"))
    return Exchange(route, producers, consumers, merges, many_senders, keys, node_map=node_map(cpus))


def _side(values: Values, which: str) -> Side:
    processes = count(values.get(f"{which}_processes"))
    function = partitioning(values.get(f"{which}_partitioning_function"))
    if processes == 1 and function.ways in (None, 1):
        function = Partitioning(Scheme.SINGLE)
    return Side(processes, processes > 1 if processes else None, function)


def _merges(record: OperatorRecord, values: Values, form: Form) -> bool | None:
    # Such an exchange ignores its merged_order.
    if "yes" in (values.get("self_referencing_update"), values.get("extract_producer")):
        return None
    if "merged_order" in values:
        return True
    return False if record.whole and (form is Form.LISTING or "child_processes" in values) else None


_ROLES = {"begin_key": Role.RANGE_START, "end_key": Role.RANGE_END, "mdam_disjunct": Role.ALTERNATIVE}
_REVERSE = {"forward": False, "reverse": True}
_SALT_VALUES = re.compile(r'_SALT_"? = \([^()]*Hash2Distrib ?(\d{1,9})\)')
# A table's name, and the mark for MDAM or plain key access, which the cell's end can cut.
_TABLE_CELL = re.compile(r"(?P<name>.*?)(?: \((?:(?P<access>[ms])\)?)?)?")


def build_operator(record: OperatorRecord, form: Form, root: Values, marks_merges: bool) -> Operator:
    """`root` holds the root's fields."""
    kind = neoview.lookup(record.name).kind
    values = record.values
    operator = Operator(
        record.id,
        record.name,
        kind,
        record.line,
        tuple(map(Stream, record.children)),
        record.rows,
        cost=record.cost,
        own_cost=record.own_cost,
        requests=grouped_figure(values.get("REQUESTS_IN")).value,
        predicates=tuple(_predicates(record, values)),
        exchange=exchange(record, values, form, root, marks_merges) if kind is Kind.EXCHANGE else None,
        join=_join(record.name, values) if kind is Kind.JOIN else None,
        group=_group(record.name, values) if kind is Kind.GROUP else None,
        sort=_sort(values) if kind is Kind.SORT else None,
        window=_window(values) if kind is Kind.WINDOW else None,
        union=Union(key_list(values.get("sort_order"))) if kind is Kind.UNION else None,
        protection=_protection(values),
        described=record.whole and form is not Form.TABLE,
        fields=tuple(field for field in record.fields if field.name != "statement"),
    )
    return _with_cells(operator, values) if form is Form.TABLE else _with_fields(operator, record, values)


def _with_fields(operator: Operator, record: OperatorRecord, values: Values) -> Operator:
    source = listed_object(record, values.get("scan_type", ""))
    return replace(
        operator,
        inputs=(*operator.inputs, Stream(source)) if source else operator.inputs,
        scan=_scan(values) if operator.kind is Kind.SCAN else None,
        options=tuple(code.option for code in (*OPTION_CODES, DAM_TRANSACTION) if values.get(code.key) == code.value),
        on_error=ERROR_ACTIONS.get(values.get("upd_action_on_error", "")),
    )


def _with_cells(operator: Operator, values: Values) -> Operator:
    """The same facts from a summary table's OPT and DESCRIPTION."""
    codes, description = values.get("OPT", "").split(), values.get("DESCRIPTION", "")
    options = tuple(code.option for code in OPTION_CODES if code.code in codes)
    if operator.kind is Kind.ROOT:
        mode = description.removesuffix(DAM_TRANSACTION.code)
        on_error = next((action for action, code in ERROR_CODES.items() if code == mode.strip()), None)
        if mode != description:
            options += (DAM_TRANSACTION.option,)
        return replace(operator, options=options, on_error=on_error)
    cell = _TABLE_CELL.fullmatch(description)
    if cell and (operator.kind in (Kind.SCAN, Kind.WRITE) or not operator.inputs):
        source = data_object("", cell["name"], neoview.lookup(operator.name).reads_index)
        scan = Scan(skips_through_key=cell["access"] == "m", key_subset=cell["access"] == "s")
        return replace(
            operator,
            inputs=(*operator.inputs, Stream(source)) if source.name else operator.inputs,
            scan=scan if operator.kind is Kind.SCAN or cell["access"] else None,
            options=options,
        )
    return replace(operator, options=options) if options else operator


def _predicates(record: OperatorRecord, values: Values) -> Iterator[Predicate]:
    for key, text in record.intact_fields:
        if key == "begin_key" and not record.whole and not values.get("end_key"):
            continue  # Without the other end, the start of a range would read as an equality.
        if key in _ROLES:
            yield Predicate(text, _ROLES[key], key)
        elif "predicate" in key:
            yield Predicate(text, Role.JOIN if "join_predicate" in key else Role.FILTER, key)


def _join(name: str, values: Values) -> Join:
    predicate = values.get("merge_join_predicate") or values.get("merge_join_predicates")
    return Join(neoview.join_type(name), equated_keys(predicate) if predicate else ((), ()))


def _group(name: str, values: Values) -> Group:
    return neoview.group(name)._replace(keys=key_list(values.get("grouping_columns")))


def _sort(values: Values) -> Sort:
    keys = key_list(values.get("sort_key"))
    if not values.get("sort_type", "").startswith("partial"):
        return Sort(keys)
    # A partial sort only refines the order that its input has. Its sort_key may repeat that order or go on from it.
    presorted = key_list(values.get("PartialSort_FromChild"))
    repeated = {key.column or key.text for key in presorted}
    further = tuple(key for key in keys if (key.column or key.text) not in repeated)
    return Sort(presorted + further if keys else (), presorted)


def _window(values: Values) -> Window:
    return Window(key_list(values.get("partition_by")), key_list(values.get("required_order")))


def _scan(values: Values) -> Scan:
    salt = _SALT_VALUES.search(values.get("begin_key", ""))
    return Scan(
        key_columns=key_list(values.get("key_columns"), directed=False),
        reverse=_REVERSE.get(values.get("scan_direction", "")),
        skips_through_key="mdam" in values or "mdam_disjunct" in values,
        whole=_is_whole(values),
        rows_accessed=grouped_figure(values.get("rows_accessed")).value,
        hides_predicates="pushed_down_rpn" in values,
        salt_values=count(salt[1]) if salt else None,
    )


def _is_whole(values: Values) -> bool | None:
    if values.get("scan_type", "").startswith("full scan"):
        return True
    # Keys that were known at compile time are printed as bare values.
    ends = [value for key, value in values.items() if key.startswith(("begin_keys(", "end_keys("))]
    return not any(ends) if len(ends) == 2 else None


def _protection(values: Values) -> str | None:
    value = values.get("self_reference_update_protection", values.get("self_referencing_update"))
    if value is None or value.lower() in ("no", "off", "false", "none", "none_required"):
        return None
    return value or "yes"
