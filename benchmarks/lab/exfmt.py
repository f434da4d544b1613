"""Prints a tree of operators in the layout of db2exfmt."""

import re
import sys
from dataclasses import dataclass, field

sys.setrecursionlimit(100_000)


@dataclass(eq=False)
class Node:
    name: str
    kids: tuple = ()
    rows: float = 1000
    info: dict = field(default_factory=dict)
    id: int = 0
    cost: float = 0


def op(name, *kids, rows=1000, **info):
    return Node(name, kids, rows, info)


def obj(kind, name, q=1, rows=100000, **info):
    return Node(kind, (), rows, {"object": name, "q": q, **info})


def _is_object(node):
    return "object" in node.info


# info: on=MULT|COOR (where the output stream is), key (its Partition Column Names), cols (its Column Names),
# cost (cumulative), arguments in capitals, and pred (one text) or preds (role, text, filter factor).
# An object's stats go into the objects section.


def _number_db2(root):
    order = []

    def visit(node):
        if _is_object(node) or node in order_set:
            return
        order.append(node), order_set.add(node)
        node.id = len(order)
        for kid in node.kids:
            visit(kid)
        node.cost = node.info.get("cost", sum(kid.cost for kid in node.kids) + 7.25 + node.rows / 800)

    order_set = set()
    visit(root)
    return order


def db2_graph(root):
    _number_db2(root)
    cells, drawn, edge = {}, set(), [0]

    def put(row, column, text):
        cells.setdefault(row, []).append((column, text))

    def centre(row, axis, text):
        put(row, axis + 1 - len(text) // 2, text)

    def place(node, top):
        kids = () if node in drawn else node.kids
        drawn.add(node)
        axes = [place(kid, top + 6) for kid in kids]
        if not axes:
            axis, edge[0] = edge[0] + 10, edge[0] + 20
        else:
            axis = (axes[0] + axes[-1]) // 2
            axis -= len(axes) > 2 and axis in axes
        centre(top, axis, "Rows" if node is root else f"{node.rows:g}")
        if _is_object(node):
            schema, name = node.info["object"].split(".")
            for k, text in enumerate((f"{node.name}: {schema:8}", name, f"Q{node.info['q']}"), 1):
                centre(top + k, axis - (k == 1), text)
            return axis
        left = axis - (3 if len(node.name) > 7 else 2)
        put(top + 1, left, node.name), put(top + 2, left, f"({node.id:4})")
        centre(top + 3, axis, "Cost" if node is root else f"{node.cost:g}")
        centre(top + 4, axis, "I/O" if node is root else f"{node.cost // 7:g}")
        if len(axes) == 1:
            put(top + 5, axis, "|")
        elif len(axes) == 2:
            put(top + 5, axes[0] + 2, "/" + "-" * (axis - axes[0] - 3) + "+" + "-" * (axes[1] - axis - 3) + "\\")
        elif axes:
            marks = {axis, *axes}
            put(top + 5, axes[0], "".join("+" if c in marks else "-" for c in range(axes[0], axes[-1] + 1)))
        return axis

    place(root, 0)
    out = []
    for row in range(max(cells) + 1):
        pieces, width = [], 0
        for column, text in sorted(cells.get(row, [])):
            pieces.append(" " * (column - width) + text)
            width = column + len(text)
        out.append("".join(pieces))
    return "\n".join(out) + "\n"


DESCRIBE = {
    "RETURN": "Return Result", "TQ": "Table Queue", "SHIP": "Ship", "TBSCAN": "Table Scan", "IXSCAN": "Index Scan",
    "SORT": "Sort", "GRPBY": "Group By", "HSJOIN": "Hash Join", "MSJOIN": "Merge Scan Join", "UNION": "Union",
    "NLJOIN": "Nested Loop Join", "FILTER": "Filter", "TEMP": "Temp Table Construction", "FETCH": "Fetch",
    "TQMERGE": "Merging Table Queue flag", "TQSEND": "Table Queue Write type", "SORTKEY": "Sort Key column",
    "TQORIGIN": "Table Queue Origin type", "TQTYPE": "Table queue type", "RMTQTXT": "Remote statement",
    "SRCSEVER": "Source (ship from) server", "DSTSEVER": "Destination (ship to) server", "JN INPUT": "Join input leg",
    "AGGMODE": "Aggregration Mode", "GROUPBYC": "Group By columns", "GROUPBYR": "Group By requirement",
    "INNERCOL": "Inner Order Columns", "OUTERCOL": "Outer Order columns", "SQLCA": "Warning SQLCA from compile",
    "TABLOCK": "Table Lock intent", "TBISOLVL": "Table access Isolation Level", "OUTERJN": "Outer Join type",
    "DPNUMPRT": "Number of data partitions accessed", "RIDSCN": "Row Identifier Scan", "INSERT": "Insert",
    "IXAND": "Index ANDing", "EARLYOUT": "Early Out flag", "SCANDIR": "Scan Direction",
    "PARTCOLS": "Table partitioning columns",
}  # fmt: skip
TQ_LETTERS = {
    "D": ("TQSEND", "DIRECTED"), "B": ("TQSEND", "BROADCAST"), "S": ("TQSEND", "SCATTER"), "L": ("TQTYPE", "LOCAL"),
    "A": ("TQORIGIN", "ASYNCHRONY"), "C": ("TQORIGIN", "COLUMN-ORGANIZED DATA"), "M": ("TQMERGE", "TRUE"),
}  # fmt: skip


def _columns(node):
    if "cols" in node.info or _is_object(node):
        return node.info.get("cols", f"+Q{node.info.get('q')}.K+Q{node.info.get('q')}.V")
    first, *others = (_columns(kid) for kid in node.kids)
    if node.name.strip("<>^x") not in ("FILTER", "GRPBY", "TEMP", "TBSCAN", "NLJOIN", "MSJOIN"):
        first = re.sub(r"\([AD]\)", "", first)
    second = re.sub(r"\([AD]\)", "", others[0]) if "JOIN" in node.name else ""
    node.info["cols"] = "+" + "+".join((first + second).split("+")[1:5])
    return node.info["cols"]


def _stream(number, way, end, source):
    where = f"Object {end.info['object']}" if _is_object(end) else f"Operator #{end.id}"
    out = [f"\t\t\t{number}) {way} {where}", "", f"\t\t\t\tEstimated number of rows: \t{source.rows:g}"]
    on, cols = source.info.get("on"), _columns(source)
    if on:
        pmid, words = {"MULT": (1, "Multiple Partitions"), "COOR": (-100, "Coordinator Partition")}[on]
        out += [f"\t\t\t\tPartition Map ID: \t\t{pmid}", f"\t\t\t\tPartitioning: \t\t\t({on} )", "\t" * 8 + words]
    out += [
        f"\t\t\t\tNumber of columns: \t\t{cols.count('+')}",
        "\t\t\t\tSubquery predicate ID: \t\tNot Applicable",
        "",
    ]
    out += ["\t\t\t\tColumn Names:", "\t\t\t\t------------", f"\t\t\t\t{cols}", ""]
    if on:
        key = "".join(f"+{at}: {name}" for at, name in enumerate(source.info.get("key", ()), 1)) or "+NONE"
        out += ["\t\t\t\tPartition Column Names:", "\t\t\t\t----------------------", f"\t\t\t\t{key}", ""]
    return out


def _comparison(text):
    kinds = {" LIKE ": "Like (LIKE)", " <= ": "Less Than or Equal (<=)", " < ": "Less Than (<)", " IN ": "In List (IN)"}
    return next((name for sign, name in kinds.items() if sign in text), "Equal (=)")


def _objects(nodes):
    found = {kid.info["object"]: kid for node in nodes for kid in node.kids if "stats" in kid.info}
    out = ["", "Objects Used in Access Plan:", "---------------------------", ""] if found else []
    for name, item in found.items():
        kind = {"CO-TABLE": "Column-organized Table", "DP-TABLE": "Data Partitioned Table", "NICKNM": "Nickname"}
        out += [f"\tSchema: {name.split('.')[0]:8}", f"\tName: \t{name.split('.')[1]}"]
        out += [f"\tType: \t{kind.get(item.name, item.name.title())}"]
        for label, value in item.info["stats"].items():
            lines = [f"\t\t\t\t{v}" for v in value] if isinstance(value, list) else []
            out += [f"\t\t\t{label}:", *lines] if lines else [f"\t\t\t{label}: \t{value}"]
        out.append("")
    return out


def db2_report(root, sql="SELECT K, V FROM APP.T", parallelism="Inter-Partition Parallelism", number=1, **more):
    graph, nodes = db2_graph(root), _number_db2(root)
    streams, parents, serials = {}, {}, {}
    for node in reversed(nodes):
        for leg, kid in enumerate(node.kids):
            streams[kid, node] = len(streams) + 1
            parents.setdefault(kid, []).append((node, leg))
    out = [
        "DB2 Universal Database Version 11.5, 5622-044 (c) Copyright IBM Corp. 1991, 2019",
        "Licensed Material - Program Property of IBM", "IBM DATABASE 2 Explain Table Format Tool", "", "", "",
        "******************** EXPLAIN INSTANCE ********************", "", "DB2_VERSION:       11.05.8",
        "FORMATTED ON DB:   MADEUP", *([f"EXPLAIN_TIME:      {more['time']}"] if "time" in more else []),
        "", "Database Context:", "----------------",
        f"\tParallelism:          {parallelism}", "\tSort Heap size:       4096", "", "",
        f"---------------- STATEMENT {number}  SECTION 203 ----------------", f"\tQUERYNO:       {number}",
        f"\tStatement Type:   {sql.split()[0].title()}", "\tQuery Degree:     1", "",
        "Original Statement:", "------------------", sql, "", "", "Optimized Statement:", "-------------------",
        more.get("optimized", sql), "",
        "Access Plan:", "-----------", f"\tTotal Cost: \t\t{root.cost:g}", "\tQuery Degree:\t\t1", "", "", graph, "",
        "Extended Diagnostic Information:", "--------------------------------", "",
        more.get("diagnostics", "No extended Diagnostic Information for this statement."),
        "", "", "Plan Details:", "-------------", "", "",
    ]  # fmt: skip
    for node in nodes:
        name, args = node.name.strip("<>^x*"), {key: value for key, value in node.info.items() if key.isupper()}
        if name.endswith("TQ"):
            name, args = "TQ", {"TQMERGE": "FALSE", **dict(TQ_LETTERS[c] for c in name[:-2]), **args}
        for parent, leg in parents.get(node, []):
            if "JOIN" in parent.name:
                args["JN INPUT"] = ("OUTER", "INNER")[leg]
        out += [f"\t{node.id}) {name:6}: ({DESCRIBE[name]})", f"\t\tCumulative Total Cost: \t\t{node.cost:g}"]
        out += [f"\t\tCumulative I/O Cost: \t\t{node.cost // 7:g}", "\t\tEstimated Bufferpool Buffers: \t12", ""]
        if args:
            out += ["\t\tArguments:", "\t\t---------"]
            for key, value in sorted(args.items()):
                values = [f"{k}: {v}" for k, v in enumerate(value, 1)] if isinstance(value, list) else [value]
                out += [f"\t\t{key:8}: ({DESCRIBE[key]})", *(f"\t\t\t{v}" for v in values)]
            out.append("")
        role = "Predicate used in Join" if "JOIN" in name else "Sargable Predicate"
        predicates = [(role, node.info["pred"], 0.01)] if "pred" in node.info else node.info.get("preds", [])
        out += ["\t\tPredicates:", "\t\t----------"] if predicates else []
        for role, text, factor in predicates:
            serial = node.id + 1 if "pred" in node.info else serials.setdefault(text, len(serials) + 2)
            out += [f"\t\t{serial}) {role}, ", f"\t\t\tComparison Operator: \t\t{_comparison(text)}"]
            out += ["\t\t\tSubquery Input Required: \tNo", f"\t\t\tFilter Factor: \t\t\t{factor:g}", ""]
            out += ["\t\t\tPredicate Text:", "\t\t\t--------------", f"\t\t\t{text}", "", ""]
        out += ["\t\tInput Streams:", "\t\t-------------"]
        for kid in node.kids:
            out += _stream(streams[kid, node], "From", kid, kid)
        if node in parents:
            out += ["", "\t\tOutput Streams:", "\t\t--------------"]
            for parent, _ in parents[node]:
                out += _stream(streams[node, parent], "To", parent, node)
        out.append("")
    return "\n".join(out + _objects(nodes)) + "\n"
