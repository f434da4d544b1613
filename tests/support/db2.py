"""Write made-up Db2 reports. Only the graph is drawn by the product, from the details written here."""

from math import prod

import explainer

TYPES = {
    "TABLE": "Table",
    "CO-TABLE": "Column-organized Table",
    "INDEX": "Index",
    "NICKNM": "Nickname",
    "TABFNC": "Table Function",
}
PLACES = {"MULT": (1, "Multiple Partitions"), "COOR": (-100, "Coordinator Partition")}
DESCRIPTIONS = {
    "RETURN": "Return Result",
    "TQ": "Table Queue",
    "TBSCAN": "Table Scan",
    "IXSCAN": "Index Scan",
    "GRPBY": "Group By",
    "HSJOIN": "Hash Join",
    "NLJOIN": "Nested Loop Join",
    "MSJOIN": "Merge Scan Join",
    "SORTKEY": "Sort Key column",
    "TQMERGE": "Merging Table Queue flag",
    "TQSEND": "Table Queue Write type",
    "TQORIGIN": "Table Queue Origin type",
    "RMTQTXT": "Remote statement",
    "SRCSEVER": "Source (ship from) server",
    "PARTCOLS": "Table partitioning columns",
    "AGGMODE": "Aggregation Mode",
    "GROUPBYC": "Group By columns",
    "GROUPBYR": "Group By requirement",
}


class Op:
    """`on`, `columns`, `spread` and `map_id` describe the stream that leaves it. Capital keywords are arguments.

    A predicate is a text, or a tuple of its text, its filter factor and perhaps its role.
    """

    def __init__(
        self,
        name,
        *inputs,
        rows=None,
        cost=None,
        on=None,
        columns="",
        spread="",
        map_id=None,
        actual=None,
        predicates=(),
        **arguments,
    ):
        first = inputs[0] if inputs else None
        self.name, self.inputs, self.actual, self.predicates = name, list(inputs), actual, predicates
        self.rows = (first.rows if first else 1) if rows is None else rows
        self.own_cost = 0.5 + self.rows / 1e3 if cost is None else cost
        self.on = on or (first.on if first else None)
        self.columns, self.spread, self.map_id = columns, spread, map_id
        self.arguments = {key.replace("_", " "): value for key, value in arguments.items() if value is not None}


class Object(Op):
    def __init__(self, name, kind="TABLE", alias="Q1", rows=100_000, on=None, key="K"):
        super().__init__(name, rows=rows, on=on, columns="".join(f"+{alias}.{name}" for name in key.split()))
        self.kind = kind


def scan(table="APP.ORDERS", alias="Q1", kind="TABLE", rows=1000, on=None, **more):
    name = "IXSCAN" if kind == "INDEX" else "TBSCAN"
    source = Object(table, kind, alias, rows * 4, on)
    return Op(name, source, **{"rows": rows, "cost": 7 + rows / 50, **more})


def table_scan(table, alias, size, *predicates, needs="K V W X", **more):
    """Its rows follow from the filter factors, and its cost from the size."""
    rows = size * prod(factor for _, factor in predicates)
    source = Object(table, "TABLE", alias, size, key=needs)
    return Op("TBSCAN", source, **{"rows": rows, "cost": 7 + size / 150, "predicates": predicates, **more})


def by_index(table, alias, size, key, *, tested=(), fetched=(), needs="K V W X", index="IX"):
    """A FETCH over an IXSCAN with one key, predicates `tested` in the index and others on the `fetched` rows."""
    read = size * key[1]
    found = read * prod(factor for _, factor in tested)
    keys = [(*key, f"{end} Key Predicate") for end in ("Start", "Stop")]
    source = Object(f"{table}_{index}", "INDEX", alias, size, key="$RID$")
    ids = Op("IXSCAN", source, rows=found, cost=14 + read / 500, predicates=[*keys, *tested])
    rows = found * prod(factor for _, factor in fetched)
    return Op(
        "FETCH", ids, Object(table, "TABLE", alias, size, key=needs), rows=rows, cost=found * 4, predicates=fetched
    )


def ship(nickname="ORA.CUSTOMER", alias="Q2", on=None, rows=1000, remote='SELECT A0."K" FROM "S"."T" A0', **more):
    source = Object(nickname, "NICKNM", alias, rows * 4, on)
    return Op(
        "SHIP",
        source,
        **{"rows": rows, "cost": 25 + rows / 20, "RMTQTXT": remote, "SRCSEVER": "ORASRV", **more},
    )


def tq(child, on="COOR", send="DIRECTED", merge=None, **more):
    return Op("TQ", child, on=on, SORTKEY=merge, TQMERGE="TRUE" if merge else "FALSE", TQSEND=send, **more)


def sort(child, *keys, **more):
    return Op("TBSCAN", Op("SORT", child, SORTKEY=list(keys), **more))


def join(left, right, name="HSJOIN", equal="(Q1.K = Q2.K)", **more):
    return Op(name, left, right, predicates=[equal] if equal else [], **more)


def group(child, *keys, mode="COMPLETE", **more):
    return Op(
        "GRPBY",
        child,
        AGGMODE=mode,
        GROUPBYC="TRUE" if keys else "FALSE",
        GROUPBYR=list(keys) or None,
        **more,
    )


def _numbered(top):
    ops, pending, seen = [], [top], set()
    while pending:
        op = pending.pop()
        if op not in seen and not isinstance(op, Object):
            seen.add(op)
            ops.append(op)
            op.id, op.readers, op.total = len(ops), [], 0
            pending.extend(reversed(op.inputs))
    for op in reversed(ops):
        below = [source for source in op.inputs if not isinstance(source, Object)]
        op.total = op.own_cost + sum(source.total for source in below)
        for source in below:
            source.readers.append(op)
    return ops


def _part(title, indent=2):
    tabs = "\t" * indent
    return ["", f"{tabs}{title}:", tabs + "-" * len(title)]


def _stream(number, end, source):
    lines = [f"\t\t\t{number}) {end}", "", f"\t\t\t\tEstimated number of rows: \t{source.rows:g}"]
    if source.actual is not None:
        lines.append(f"\t\t\t\tActual number of rows: \t\t{source.actual:g}")
    if source.on:
        map_id, words = PLACES.get(source.on, (1, "Single Node"))
        lines += [
            f"\t\t\t\tPartition Map ID: \t\t{source.map_id or map_id}",
            f"\t\t\t\tPartitioning: \t\t\t({source.on:<5})",
        ]
        lines.append("\t" * 8 + words)
    if source.columns:
        lines += [*_part("Column Names", 4), f"\t\t\t\t{source.columns}"]
    if source.spread:
        lines += [*_part("Partition Column Names", 4), f"\t\t\t\t{source.spread}"]
    return [*lines, ""]


def _block(op, numbers):
    def number(source, reader):
        return numbers.setdefault((source, reader), len(numbers) + 1)

    lines = ["", f"\t{op.id}) {op.name:<6}: ({DESCRIPTIONS.get(op.name, op.name.title())})"]
    lines += [
        f"\t\tCumulative Total Cost: \t\t{op.total:g}",
        f"\t\tCumulative I/O Cost: \t\t{op.total // 8:g}",
    ]
    lines += _part("Arguments") if op.arguments else []
    for name, value in sorted(op.arguments.items()):
        lines.append(f"\t\t{name:<8}: ({DESCRIPTIONS.get(name, name.title())})")
        lines += (
            [f"\t\t\t{n}: {key}" for n, key in enumerate(value, 1)] if isinstance(value, list) else [f"\t\t\t{value}"]
        )
    lines += _part("Predicates") if op.predicates else []
    usual = "Predicate used in Join" if "JOIN" in op.name else "Sargable Predicate"
    for n, predicate in enumerate(op.predicates, 2):
        text, factor, role = (*predicate, usual)[:3] if isinstance(predicate, tuple) else (predicate, 0.25, usual)
        lines += [
            f"\t\t{n}) {role},",
            f"\t\t\tFilter Factor: \t\t\t{factor:g}",
            *_part("Predicate Text", 3),
            f"\t\t\t{text}",
            "",
        ]
    lines += _part("Input Streams") if op.inputs else []
    for source in op.inputs:
        end = f"From Object {source.name}" if isinstance(source, Object) else f"From Operator #{source.id}"
        lines += _stream(number(source, op), end, source)
    lines += _part("Output Streams") if op.readers else []
    for reader in op.readers:
        lines += _stream(number(op, reader), f"To Operator #{reader.id}", op)
    return lines


def details(child):
    """Plan Details and the objects, under a RETURN."""
    ops, numbers = _numbered(Op("RETURN", child, cost=0)), {}
    lines = [*_part("Plan Details", 0)[1:], *(line for op in ops for line in _block(op, numbers))]
    objects = {source.name: source.kind for op in ops for source in op.inputs if isinstance(source, Object)}
    lines += _part("Objects Used in Access Plan", 0)
    for name, kind in objects.items():
        schema, _, name = name.partition(".")
        lines += ["", f"\tSchema:   {schema}", f"\tName:     {name}", f"\tType:     {TYPES[kind]}"]
        lines.append("\t\t\tLast statistics update: \t2026-03-01-02.00.00.000000")
    return "\n".join([*lines, ""])


def graph(child):
    return explainer.render(explainer.parse(details(child)), "graph")


def report(child, statement="SELECT K, V FROM APP.ORDERS", diagnostics=(), optimized=None, drawn=True):
    text = details(child)
    lines = [
        "******************** EXPLAIN INSTANCE ********************",
        "",
        "DB2_VERSION:       11.05.8",
        "FORMATTED ON DB:   MADEUP",
        *_part("Database Context", 0),
        f"\tParallelism:          {'Inter-Partition Parallelism' if 'MULT' in text else 'None'}",
        "\tSort Heap size:       4096",
        *_part("Package Context", 0),
        "\tOptimization Level: 5",
        "",
        "---------------- STATEMENT 1  SECTION 201 ----------------",
        "\tQUERYNO:       1",
        *_part("Original Statement", 0),
        statement,
        *([*_part("Optimized Statement", 0), optimized] if optimized else []),
        *_part("Access Plan", 0),
        f"\tTotal Cost: \t\t{child.total:g}",
        "\tQuery Degree:\t\t1",
        "",
        graph(child) if drawn else "",
    ]
    lines += _part("Extended Diagnostic Information", 0) if diagnostics else []
    for number, diagnostic in enumerate(diagnostics, 1):
        lines += ["", f"Diagnostic Identifier: \t{number}", f"Diagnostic Details: \t{diagnostic}"]
    return "\n".join([*lines, "", text])
