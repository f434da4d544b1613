"""Type what a record says about an exchange."""

from collections.abc import Mapping

from explainer.dialects.neoview import lookup
from explainer.ir import Exchange, Form, Partitioning, Route, Scheme, Side
from explainer.read.figures import count
from explainer.read.neoview.fields import node_map, partitioning
from explainer.read.neoview.keys import key_list
from explainer.read.neoview.records import Record
from explainer.read.neoview.table import exchange_sides

Values = Mapping[str, str]


def exchange(record: Record, values: Values, form: Form, root: Values, marks_merges: bool) -> Exchange:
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


def _merges(record: Record, values: Values, form: Form) -> bool | None:
    # Such an exchange ignores its merged_order.
    if "yes" in (values.get("self_referencing_update"), values.get("extract_producer")):
        return None
    if "merged_order" in values:
        return True
    return False if record.whole and (form is Form.LISTING or "child_processes" in values) else None
