"""A Db2 operator's typed facts, written as the graph's letters and as the arguments of Plan Details."""

from explainer.dialects.db2 import JOIN_SYMBOLS, QUEUES, split_name
from explainer.dialects.db2.arguments import FINAL_UNLESS_MARKED, GROUP_KEYS, JOIN_TYPES, QUEUE_ORIGINS
from explainer.dialects.db2.descriptions import ORIGIN_VALUES, SEND_VALUES
from explainer.ir import Exchange, Group, Keys, Operator, Plan, Route, Scan, Scheme, Ship, Sort
from explainer.output.native.text import whole

PAGE_BYTES = 4096
_NULL = "- (NULL)."
_OUTER_JOINS = {type: value for value, type in JOIN_TYPES.items()}
_Printed = dict[str, str]
# An argument's lines. None takes it out, and one that is not named stays as it was printed.
_Arguments = dict[str, str | None]


def graph_name(operator: Operator) -> str:
    name = split_name(operator.name)
    if queue := operator.exchange:
        letters = _queue_letters(operator, queue)
        if (letters, bool(queue.merges), queue.listens) != (name.queue_letters, name.merges, "*" in name.after):
            merge = "M" if queue.merges else ""
            before = letters + merge if queue.route is Route.AGENTS else merge + letters
            return before + name.base + ("*" if queue.listens else "")
    elif operator.join and operator.join.type is not name.join_type:
        before, after = JOIN_SYMBOLS.get(operator.join.type, ("", ""))
        left, right = ("^" if "^" in marks else "" for marks in (name.before, name.after))
        return left + before + name.base + after + right
    return operator.name


def _queue_letters(operator: Operator, queue: Exchange) -> str:
    printed = split_name(operator.name).queue_letters
    drawn = QUEUES.get(printed)
    scheme = queue.consumers.partitioning.scheme
    # TQORIGIN overrules the letters, and older releases print CTQ for both directions.
    overruled = queue.route is not Route.PROCESSES and "TQORIGIN" in dict(operator.fields)
    turned = drawn and (drawn.route, queue.route) == (Route.FROM_COLUMNS, Route.TO_COLUMNS)
    # With one consumer, only the letter tells how the rows are sent.
    gathers = drawn and drawn.route is queue.route and scheme is Scheme.SINGLE
    if overruled or turned or gathers:
        return printed
    fitting = (
        letters for letters, kind in QUEUES.items() if kind.route is queue.route and kind.partitioning.scheme is scheme
    )
    return next(fitting, printed)


def arguments(plan: Plan, operator: Operator) -> dict[str, str]:
    printed = {name: value for name, value in operator.fields if name.isupper()}
    typed: _Arguments = {}
    if operator.exchange:
        typed |= _queue(operator, operator.exchange, printed)
    if operator.join:
        outer, inner = operator.join.merge_keys
        typed |= _keys("OUTERCOL", outer, printed) | _keys("INNERCOL", inner, printed)
        if JOIN_TYPES.get(printed.get("OUTERJN", "")) or operator.join.type in _OUTER_JOINS:
            typed["OUTERJN"] = _OUTER_JOINS.get(operator.join.type)
    if operator.group:
        typed |= _group(operator, operator.group, printed)
    if operator.sort:
        typed |= _sort(operator.sort, printed)
    if operator.scan:
        typed |= _scan(operator.scan, printed)
    if operator.ship:
        typed |= _ship(operator.ship, printed)
    if operator.one_row != (printed.get("MAX CARD") == "1"):
        typed["MAX CARD"] = "1" if operator.one_row else None
    if operator.id == plan.root:
        typed["ENVVAR"] = "\n".join(f"{name}={value}" if value else name for name, value in plan.settings) or None
        typed |= _compilation(plan, printed)
    merged = {name: value for name, value in (printed | typed).items() if value is not None}
    return merged if merged.keys() <= printed.keys() else dict(sorted(merged.items()))


def _compilation(plan: Plan, printed: _Printed) -> _Arguments:
    flags = dict(zip(("OPT_PROF", "STMTPROF", "OPROFERR"), plan.profile, strict=True)) | {"REOPT": plan.reoptimized}
    typed: _Arguments = {
        name: "TRUE" if holds else None
        for name, holds in flags.items()
        if bool(holds) != (printed.get(name, "") not in ("", "NONE", "FALSE", _NULL))
    }
    if warning := plan.compile_warning:
        token = "" if warning.reason is None else f" Message token '{warning.reason}';"
        typed["SQLCA"] = f"SQLCODE {warning.code};{token}"
    return typed


def _flag(name: str, holds: bool, printed: _Printed) -> _Arguments:
    agrees = printed.get(name, "").startswith("TRUE") == holds
    return {} if agrees else {name: "TRUE" if holds else "FALSE"}


def _keys(name: str, keys: Keys, printed: _Printed, ordered: bool = True) -> _Arguments:
    if not keys:
        return {} if printed.get(name) in ("NONE", _NULL, "") else {name: None}
    ascending = "(A)" if "(A)" in printed.get(name, "(A)" if ordered else "") else ""
    lines = (f"{number}: {key.text}{'(D)' if key.descending else ascending}" for number, key in enumerate(keys, 1))
    return {name: "\n".join(lines)}


def _queue(operator: Operator, queue: Exchange, printed: _Printed) -> _Arguments:
    typed = _keys("SORTKEY", queue.merge_keys, printed)
    typed |= _flag("TQMERGE", bool(queue.merges), printed) | _flag("LISTENER", queue.listens, printed)
    letters = _queue_letters(operator, queue)
    origin = next((start for start, kind in QUEUE_ORIGINS.items() if QUEUES[kind].route is queue.route), None)
    if origin and not printed.get("TQORIGIN", "").startswith(origin):
        if "TQORIGIN" in printed or letters != split_name(operator.name).queue_letters:
            typed["TQORIGIN"] = ORIGIN_VALUES[origin]
    elif queue.route is Route.PROCESSES and letters in SEND_VALUES:
        if not printed.get("TQSEND", "").startswith(SEND_VALUES[letters]):
            typed["TQSEND"] = SEND_VALUES[letters]
        target = queue.consumers.partitioning
        if target.scheme is Scheme.HASHED and (target.keys or "PARTCOLS" in printed):
            typed |= _keys("PARTCOLS", target.keys, printed, ordered=False)
    elif queue.route is Route.AGENTS and letters != split_name(operator.name).queue_letters:
        typed["TQ TYPE" if "TQ TYPE" in printed else "TQTYPE"] = "LOCAL"
    if queue.route in (Route.AGENTS, Route.FROM_COLUMNS) and queue.producers.processes and letters not in SEND_VALUES:
        typed["TQDEGREE"] = str(queue.producers.processes)
    return typed


def _group(operator: Operator, group: Group, printed: _Printed) -> _Arguments:
    name = split_name(operator.name)
    typed = _keys(GROUP_KEYS[name.base], group.keys, printed, ordered=False) if name.base in GROUP_KEYS else {}
    if group.scalar != (printed.get("GROUPBYC") == "FALSE"):
        typed["GROUPBYC"] = "FALSE" if group.scalar else "TRUE"
    final_by_default = name.base in FINAL_UNLESS_MARKED
    argument = "UNIQUE" if final_by_default and "AGGMODE" not in printed else "AGGMODE"
    words, early = set(printed.get(argument, "").split()), "p" in name.before
    partial = early or bool(words & {"PARTIAL", "INTERMEDIATE"})
    final = False if partial else True if final_by_default or words & {"COMPLETE", "FINAL"} else None
    if (final, early or "HASHED" in words) != (group.final, group.hashed):
        step = {True: "COMPLETE", False: "PARTIAL", None: ""}[group.final]
        typed[argument] = (f"HASHED {step}" if group.hashed else step).strip() or None
    return typed


def _number(text: str | None) -> float:
    try:
        return max(float((text or "0").replace(",", ".")), 0)
    except ValueError:
        return 0


def _sort(sort: Sort, printed: _Printed) -> _Arguments:
    typed = _keys("SORTKEY", sort.keys, printed) | _flag("UNIQUE", sort.unique, printed)
    rows, width = _number(printed.get("NUMROWS")), _number(printed.get("ROWWIDTH"))
    if width and rows * width != (sort.bytes or 0):
        typed["NUMROWS"] = whole(sort.bytes / width) if sort.bytes else None
    page = _number(printed.get("TEMPSIZE")) or PAGE_BYTES
    if _number(printed.get("SPILLED")) * page != (sort.spilled_bytes or 0):
        typed["SPILLED"] = whole(sort.spilled_bytes / page) if sort.spilled_bytes else None
    return typed


def _scan(scan: Scan, printed: _Printed) -> _Arguments:
    typed = _flag("JUMPSCAN", scan.skips_through_key, printed)
    if scan.reverse is not None:
        typed["SCANDIR"] = "REVERSE" if scan.reverse else "FORWARD"
    if scan.data_partitions_read is not None:
        typed["DPNUMPRT"] = str(scan.data_partitions_read)
    lock = printed.get("TABLOCK", "NONE")
    if scan.locks_table or not ("INTENT" in lock or lock in ("NONE", "REUSE", _NULL)):
        typed["TABLOCK"] = scan.locks_table
    return typed


def _ship(ship: Ship, printed: _Printed) -> _Arguments:
    source, destination = (printed.get(name, _NULL) not in (_NULL, "") for name in ("SRCSEVER", "DSTSEVER"))
    typed: _Arguments = {"RMTQTXT": ship.statement}
    if ship.server or source or destination:
        typed["DSTSEVER" if not source and (destination or ship.sends) else "SRCSEVER"] = ship.server
    return typed
