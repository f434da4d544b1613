"""Type what a record says about an operator."""

import re
from collections.abc import Iterator, Mapping

from explainer.dialects import neoview
from explainer.plan import (
    DataObject,
    Exchange,
    Form,
    Join,
    Key,
    Keys,
    Kind,
    ObjectKind,
    Operator,
    Partitioning,
    Predicate,
    Route,
    Scheme,
    Side,
    Sort,
    Stream,
)
from explainer.read.expressions import conditions, key_list, name_parts, predicate
from explainer.read.figures import count
from explainer.read.neoview.fields import node_map, partitioning
from explainer.read.neoview.records import Record
from explainer.read.neoview.table import exchange_sides

Values = Mapping[str, str]

_KEY_FIELDS = {
    Kind.ROOT: "order_by",
    Kind.EXCHANGE: "merged_order",
    Kind.SORT: "sort_key",
    Kind.GROUP: "grouping_columns",
    Kind.WINDOW: "required_order",
    Kind.SCAN: "key_columns",
}
_ALIASED = re.compile(r"(.+?) \((.+)\)")
_INDEX = re.compile(r'of index +((?:"[^"]*"|[^\s(])+)')
_ACCESS_MARK = re.compile(r" \((?:[ms]\)?)?$")


def build_operator(record: Record, form: Form, root: Values, marks_merges: bool) -> Operator:
    """`root` holds the root's fields, where Trafodion puts the node maps."""
    kind = neoview.lookup(record.name).kind
    values = dict(record.fields)
    predicates = tuple(_predicates(record, values))
    exchange = None
    if kind is Kind.EXCHANGE:
        sides = _table_sides(values, marks_merges) if form is Form.TABLE else _listed_sides(record, values, form)
        exchange = _exchange(record, values, root, *sides)
    return Operator(
        record.id,
        record.name,
        kind,
        record.line,
        (*map(Stream, record.children), *map(Stream, _objects(record, kind, values, form))),
        record.rows,
        cost=record.cost,
        own_cost=record.own_cost,
        keys=_keys(kind, values),
        predicates=predicates,
        exchange=exchange,
        join=_join(record.name, predicates) if kind is Kind.JOIN else None,
        group=neoview.group(record.name) if kind is Kind.GROUP else None,
        sort=Sort() if kind is Kind.SORT else None,
        protection=_protection(values),
        fields=tuple(field for field in record.fields if field[0] != "statement"),
    )


def _keys(kind: Kind, values: Values) -> Keys:
    keys = key_list(values.get(_KEY_FIELDS.get(kind, "")), directed=kind is not Kind.SCAN)
    if kind is Kind.SORT and values.get("sort_type", "").startswith("partial"):
        # A partial sort only refines the order that its input has.
        return key_list(values.get("PartialSort_FromChild")) + keys if keys else ()
    return keys


def _predicates(record: Record, values: Values) -> Iterator[Predicate]:
    disjuncts = sum(key == "mdam_disjunct" for key, _ in record.fields)
    for key, text in record.fields:
        if key in ("begin_key", "end_key"):
            # The two ends of a range are both printed with =. Only what they share is an equality.
            other = set(conditions(values.get("end_key" if key == "begin_key" else "begin_key", text)))
            shared = " and ".join(condition for condition in conditions(text) if condition in other)
            yield predicate(shared, key)._replace(text=text)
        elif "predicate" in key or (key == "mdam_disjunct" and disjuncts == 1):
            yield predicate(text, key)
        elif key == "mdam_disjunct":
            yield Predicate(text, key)


def _join(name: str, predicates: tuple[Predicate, ...]) -> Join:
    pairs = [pair for item in predicates if item.role == "merge_join_predicate" for pair in item.equal]
    # Either column can be printed first, so two expressions cannot be told apart by side.
    keys = tuple(left if left.column and right.column else Key(left.text) for left, right in pairs)
    return Join(neoview.join_type(name), (keys, keys))


def _protection(values: Values) -> str | None:
    value = values.get("self_reference_update_protection", values.get("self_referencing_update"))
    if value is None or value.lower() in ("no", "off", "false", "none", "none_required"):
        return None
    return value or "yes"


def _objects(record: Record, kind: Kind, values: Values, form: Form) -> Iterator[DataObject]:
    name, alias = record.table, ""
    if form is Form.TABLE and (kind in (Kind.SCAN, Kind.WRITE) or not record.children):
        name = _ACCESS_MARK.sub("", values.get("DESCRIPTION", ""))
    elif aliased := _ALIASED.fullmatch(name):
        alias, name = aliased.groups()
    is_index = "index_scan" in record.name.lower()
    if index := _INDEX.search(values.get("scan_type", "")):
        name, is_index = index[1], True
    if name:
        *schema, last = [name] if form is Form.TABLE else name_parts(name)
        object_kind = ObjectKind.INDEX if is_index else ObjectKind.TABLE
        yield DataObject(".".join(schema), last, object_kind, object_kind.upper(), alias)


def _table_sides(values: Values, marks_merges: bool) -> tuple[Side, Side, bool | None]:
    consumers, producers, merges = exchange_sides(values.get("DESCRIPTION", ""))
    return consumers, producers, merges if marks_merges else None


def _listed_sides(record: Record, values: Values, form: Form) -> tuple[Side, Side, bool | None]:
    def side(which: str) -> Side:
        processes = count(values.get(f"{which}_processes"))
        function = partitioning(values.get(f"{which}_partitioning_function"))
        if processes == 1 and function.ways in (None, 1):
            function = Partitioning(Scheme.SINGLE)
        return Side(processes, processes > 1 if processes else None, function)

    whole = record.whole and (form is Form.LISTING or "child_processes" in values)
    merges = True if "merged_order" in values else False if whole else None
    # Such an exchange ignores its merged_order.
    if "yes" in (values.get("self_referencing_update"), values.get("extract_producer")):
        merges = None
    return side("parent"), side("child"), merges


def _exchange(
    record: Record, values: Values, root: Values, consumers: Side, producers: Side, merges: bool | None
) -> Exchange:
    route = neoview.lookup(record.name).route or Route.UNKNOWN
    one_each = (
        route is Route.FAN_IN
        and producers.processes is not None
        and consumers.processes == producers.processes
        and consumers.partitioning.scheme is not Scheme.REPLICATED
    )
    cpus = values.get("bottom_node_map")
    if route is Route.PROCESSES:
        cpus = cpus or root.get(f"esp_{values.get('fragment_id')}_node_map")
    return Exchange(route, producers, consumers, merges, False if one_each else producers.many, node_map=node_map(cpus))
