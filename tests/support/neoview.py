"""Write made-up Neoview plans in each of the three forms, without the product's help."""

import textwrap


class Op:
    def __init__(self, name, *children, table="", rows=1000, cost=None, **fields):
        self.name, self.children, self.table, self.rows = name, children, table, rows
        self.own_cost = round(0.01 + rows / 1e5, 2) if cost is None else cost
        self.fields = {key: value for key, value in fields.items() if value is not None}


def root(child, order_by=None, **more):
    return Op("root", child, **{"rows": child.rows, "cost": 0, "order_by": order_by, **more})


def scan(table="T", name="trafodion_scan", **more):
    return Op(name, table=f"CAT.SCH.{table}", **more)


def sort(child, key="A", **more):
    return Op("sort", child, **{"rows": child.rows, "sort_key": key, **more})


def join(left, right, name="hybrid_hash_join", on="(T.K = U.K)", **more):
    key = "merge_join_predicate" if "merge" in name else "hash_join_predicates"
    return Op(name, left, right, **{"rows": left.rows, key: on, **more})


def hashed(ways, on="K", method="hash2"):
    return f"{method} partitioned {ways} ways on ({on})"


def exchange(child, producers=8, consumers=1, to=None, merge=None, name="esp_exchange", **more):
    fields = {
        "rows": child.rows,
        "parent_processes": consumers,
        "child_processes": producers,
        "parent_partitioning_function": (to or hashed(consumers)) if consumers > 1 else None,
        "child_partitioning_function": hashed(producers) if producers > 1 else None,
        "merged_order": merge,
    }
    return Op(name, child, **{**fields, **more})


def numbered(top):
    """Root first, with the numbers rising from the leaves."""
    ops, pending = [], [top]
    while pending:
        ops.append(pending.pop())
        pending.extend(reversed(ops[-1].children))
    for number, op in enumerate(reversed(ops), 1):
        op.id = number
        op.total = op.own_cost + sum(child.total for child in op.children)
    return ops


def _children(op, none):
    return [*(child.id for child in op.children), none, none][:2]


def _figure(value, digits):
    mantissa, exponent = f"{value:.{digits}E}".split("E")
    return f"{mantissa}E{int(exponent):+04d}"


def _side(op, which):
    count, function = op.fields[f"{which}_processes"], op.fields.get(f"{which}_partitioning_function", "")
    tag = {"broad": "rep-b", "repli": "rep-n"}.get(function[:5], function[:5])
    return f"{count}({tag})" if tag else str(count)


def table(top, statement="select * from t", warning=""):
    lines = []
    if statement:
        lines += [f">>prepare s1 from {statement};".replace("\n", "\n+>"), ""]
        lines += [warning, ""] if warning else []
        lines += ["--- SQL command prepared.", ">>explain options 'f' s1;", ""]
    lines += [
        "LC   RC   OP   OPERATOR              OPT       DESCRIPTION           CARD",
        "---- ---- ---- --------------------  --------  --------------------  ---------",
        "",
    ]
    for op in numbered(top):
        description = op.table.split(".", 2)[-1]
        if "child_processes" in op.fields:
            description = f"{_side(op, 'parent')}:{_side(op, 'child')}" + " (m)" * ("merged_order" in op.fields)
        left, right = _children(op, ".")
        lines.append(
            f"{left:<4} {right:<4} {op.id:<4} {op.name:<20.20}  {'':8}  {description:<20.20}  {_figure(op.rows, 2)}"
        )
    return "\n".join([*lines, "", "--- SQL operation complete.", ""])


def _field(key, value, indent=""):
    key = indent + key[:23]
    column = 27
    if not isinstance(value, str):
        value = f"{round(value, 2):,}"
        column = 28 - len(value.partition(".")[0])
    gap = max(column - len(key), 2)
    lead = key + (f" {'.' * (gap - 2)} " if gap >= 5 else " " * gap)
    return textwrap.wrap(value, 79, initial_indent=lead, subsequent_indent=" " * 29, break_on_hyphens=False) or [key]


def listing(top, statement="select * from t"):
    ops = numbered(top)
    lines = [">>explain s1;", "", "-" * 66 + " PLAN SUMMARY", *_field("MODULE_NAME", "DYNAMICALLY COMPILED")]
    lines += [
        *_field("STATEMENT_NAME", "S1"),
        *_field("STATEMENT", f"{statement};"),
        "",
        "",
        "-" * 66 + " NODE LISTING",
    ]
    for op in ops:
        ids = ", ".join(str(child.id) for child in op.children)
        children = ["NO CHILDREN", f"ONLY CHILD {ids}", f"CHILDREN {ids}"][len(op.children)]
        lines.append(f"{op.name.upper() + ' ':=<43}  SEQ_NO {op.id:<8} {children}")
        lines += _field("TABLE_NAME", op.table) if op.table else []
        for key, value in {
            "REQUESTS_IN": 1,
            "ROWS_OUT": op.rows,
            "EST_OPER_COST": op.own_cost,
            "EST_TOTAL_COST": op.total,
        }.items():
            lines += _field(key, value)
        lines.append("DESCRIPTION")
        lines += [
            line
            for key, value in {"max_card_est": f"{op.rows:g}", **op.fields}.items()
            for line in _field(key, value, "  ")
        ]
        lines += ["", ""]
    return "\n".join([*lines[:-1], "--- SQL operation complete.", ""])


WIDTHS = {
    "MODULE_NAME": 20,
    "STATEMENT_NAME": 20,
    "PLAN_ID": 20,
    "SEQ_NUM": 11,
    "OPERATOR": 30,
    "LEFT_CHILD_SEQ_NUM": 18,
    "RIGHT_CHILD_SEQ_NUM": 19,
    "TNAME": 30,
    "CARDINALITY": 15,
    "OPERATOR_COST": 15,
    "TOTAL_COST": 15,
    "DETAIL_COST": 64,
    "DESCRIPTION": 400,
}


def rows(top, statement="select * from t", widths=WIDTHS):
    def line(cells):
        return "  ".join(f"{cells[name]!s:<{width}.{width}}" for name, width in widths.items()).rstrip()

    lines = [
        ">>explain options 'm' s1;",
        "",
        line({name: name for name in WIDTHS}),
        line(dict.fromkeys(WIDTHS, "-" * max(widths.values()))),
        "",
    ]
    for op in reversed(numbered(top)):
        fields = {
            "max_card_est": op.rows,
            **op.fields,
            **({"statement": f"{statement};"} if op is top else {}),
        }
        cells = ["?", "S1", 212000000000000001, op.id, op.name.upper(), *_children(op, "?"), op.table]
        cells += [_figure(value, 7) for value in (op.rows, op.own_cost, op.total)]
        cells += ["CPU_TIME: 0.1 IO_TIME: 0 MSG_TIME: 0 IDLE_TIME: 0 PROBES: 1"]
        cells += [" ".join(f"{key}: {value}" for key, value in fields.items())]
        lines.append(line(dict(zip(WIDTHS, cells, strict=True))))
    return "\n".join([*lines, "", "--- SQL operation complete.", ""])
