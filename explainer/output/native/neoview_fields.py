"""A Neoview operator's typed facts, written as the fields of its description."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping

from explainer.dialects.neoview.fields import DAM_TRANSACTION, ERROR_ACTIONS, OPTION_CODES
from explainer.ir import DataObject, Exchange, Field, Keys, Operator, Partitioning, Plan, Route, Scan, Scheme
from explainer.output.native.text import whole

# None takes a field out, and one that is not named stays as it was printed.
Typed = dict[str, str | None]
_Printed = Mapping[str, str]

_RANGE_KEYS = ("begin_key", "end_key", "mdam_disjunct")
_PREAMBLE = re.compile(
    r"(?>(?:(?:grouped|no grouping|subpartitioned|horizontally sliced|repartitioned|PAPA|PA)\b[^,]*, *)*)"
)
_SKEW_TAG = re.compile(r"h(\d)-(ud|br)")
_METHODS = {"round": "round robin", "logph": "logphys"}
_SCANNED = re.compile(r"""of (?:index|table) +(?>(?:"[^"]*"|[^\s()])+)(?: ?\((?>(?:"[^"]*"|[^\s()])+)\))?""")
_PROTECTION_KEYS = ("self_reference_update_protection", "self_referencing_update")


def description(plan: Plan, operator: Operator, table: DataObject | None, is_cut_already: bool) -> list[Field]:
    """`table` is that of the index that the operator reads. `is_cut_already` says that the statement has the mark."""
    printed = [field for field in operator.fields if field.name != "REQUESTS_IN"]
    typed = _typed(plan, operator, dict(printed), table)
    predicates: dict[str, deque[str]] = defaultdict(deque)
    for predicate in operator.predicates:
        predicates[predicate.label].append(predicate.text)
    fields: list[Field] = []
    cut_field = None
    for position, (key, value) in enumerate(printed, 1):
        if key in _RANGE_KEYS or "predicate" in key:
            text = predicates[key].popleft() if predicates[key] else None
        else:
            text = typed.get(key, value)
        if position == len(printed) and not operator.described and (not text or value.endswith("*")):
            cut_field = Field(key, value if value.endswith("*") else f"{value}*")
        elif text is not None:
            fields.append(Field(key, text))
    known = {field.name for field in printed}
    fields += (Field(key, text) for key, text in typed.items() if key not in known and text is not None)
    fields += (Field(key, text) for key, texts in predicates.items() for text in texts)
    if cut_field:
        fields.append(cut_field)
    elif fields and not operator.described and not is_cut_already:
        # The mark voids the field that it ends, and all of these are whole.
        fields.append(Field("rest_of_description", "*"))
    return fields


def _typed(plan: Plan, operator: Operator, printed: _Printed, table: DataObject | None) -> Typed:
    typed: Typed = {}
    if operator.id == plan.root:
        typed |= _root(plan, printed)
    if operator.exchange:
        typed |= _exchange(operator.exchange, printed)
    if operator.group:
        typed["grouping_columns"] = _keys(operator.group.keys)
    if sort := operator.sort:
        typed["sort_key"] = _keys(sort.keys)
        if sort.presorted:
            typed["PartialSort_FromChild"] = _keys(sort.presorted)
            if not printed.get("sort_type", "").startswith("partial"):
                typed["sort_type"] = "partial"
    if window := operator.window:
        typed |= {"partition_by": _keys(window.partition_by), "required_order": _keys(window.order_by)}
    if operator.union:
        typed["sort_order"] = _keys(operator.union.merge_keys)
    if operator.scan:
        typed |= _scan(operator.scan, printed)
    for item in operator.objects:
        scanned = f"of index {item}" + (f"({table})" if table else "") if item.is_index else f"of table {item}"
        if match := _SCANNED.search(printed.get("scan_type", "")):
            typed["scan_type"] = match.string[: match.start()] + scanned + match.string[match.end() :]
        elif table:
            typed["scan_type"] = f"scan {scanned}"
    for code in (*OPTION_CODES, DAM_TRANSACTION):
        if code.option in operator.options or printed.get(code.key) == code.value:
            typed[code.key] = code.value if code.option in operator.options else None
    if operator.on_error:
        typed["upd_action_on_error"] = next(
            word for word, action in ERROR_ACTIONS.items() if action is operator.on_error
        )
    if operator.protection:
        typed[next((key for key in _PROTECTION_KEYS if key in printed), _PROTECTION_KEYS[0])] = operator.protection
    return typed


def _keys(keys: Keys) -> str | None:
    return ", ".join(f"inverse({key.text})" if key.descending else key.text for key in keys) or None


def _root(plan: Plan, printed: _Printed) -> Typed:
    typed: Typed = {key: None for key in printed if key.isupper()}
    typed |= dict(plan.settings)
    version = dict(plan.environment).get("plan version")
    if version and version != printed.get("plan_version", "").replace(",", ""):
        typed["plan_version"] = version
    return typed | {"order_by": _keys(plan.order_by or ())} | dict(_node_maps(plan))


def _node_maps(plan: Plan) -> Iterator[tuple[str, str]]:
    """Trafodion prints them on the root."""
    for operator in plan.operators.values():
        if (exchange := operator.exchange) and exchange.node_map and _maps_on_root(exchange, dict(operator.fields)):
            yield f"esp_{dict(operator.fields)['fragment_id']}_node_map", exchange.node_map.text


def _maps_on_root(exchange: Exchange, printed: _Printed) -> bool:
    return exchange.route is Route.PROCESSES and "fragment_id" in printed and "bottom_node_map" not in printed


def _exchange(exchange: Exchange, printed: _Printed) -> Typed:
    typed: Typed = {}
    for which, side in (("parent", exchange.consumers), ("child", exchange.producers)):
        if side.processes:
            typed[f"{which}_processes"] = f"{side.processes:,}"
        key = f"{which}_partitioning_function"
        typed[key] = _function(side.partitioning, printed.get(key, "")) or None
    if exchange.merges is not None or exchange.merge_keys:
        typed["merged_order"] = None if exchange.merges is False else _keys(exchange.merge_keys) or ""
    if not _maps_on_root(exchange, printed):
        typed["bottom_node_map"] = exchange.node_map.text if exchange.node_map else None
    return typed


def _function(function: Partitioning, printed: str) -> str:
    preamble = match[0] if (match := _PREAMBLE.match(printed)) else ""
    ways = function.ways or ("#" if "#" in printed else None)
    if function.scheme is Scheme.SINGLE:
        return f"{preamble}exactly 1 partition" if function.ways or "exactly" in printed else printed
    if function.scheme is Scheme.BROADCAST:
        return preamble + (f"broadcast {ways} times" if ways else "replicate via broadcast")
    if function.scheme is Scheme.REPLICATED:
        return f"{preamble}replicate no broadcast" + (f" {ways} times" if ways else "")
    if not function.tag:
        return ""
    method = _METHODS.get(function.tag, function.tag)
    if function.scheme is Scheme.UNKNOWN and not (function.keys or function.ways) and function.tag in printed:
        return printed
    if skew := _SKEW_TAG.fullmatch(function.tag):
        method = f"hash{skew[1].strip('0')}-{skew[2]}"
    columns = "randomNum" if function.scheme is Scheme.RANDOM and function.tag != "round" else _keys(function.keys)
    _, start, boundaries = printed.partition(" with boundaries")
    listed = f" on ({columns}){start}{boundaries}" if columns else ""
    return f"{preamble}{method} partitioned" + (f" {ways} ways" if ways else "") + listed


def _scan(scan: Scan, printed: _Printed) -> Typed:
    typed: Typed = {"key_columns": _keys(scan.key_columns)}
    if scan.reverse is not None:
        typed["scan_direction"] = "reverse" if scan.reverse else "forward"
    if scan.rows_accessed is not None and printed.get("rows_accessed", "").replace(",", "") not in (
        whole(scan.rows_accessed),
        f"{scan.rows_accessed:g}",
    ):
        typed["rows_accessed"] = whole(scan.rows_accessed)
    if scan.skips_through_key != ("mdam" in printed or "mdam_disjunct" in printed):
        typed["mdam"] = "" if scan.skips_through_key else None
    if scan.hides_predicates != ("pushed_down_rpn" in printed):
        typed["pushed_down_rpn"] = "?" if scan.hides_predicates else None
    return typed
