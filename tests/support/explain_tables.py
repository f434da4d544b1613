"""Made-up explain tables for a Db2 plan, as files or in SQLite."""

import csv
import io
import sqlite3

from explainer.dialects.db2 import split_name
from explainer.ir import Kind, Location
from explainer.output.native.db2_arguments import arguments
from explainer.read.explain_tables.export import read_export

PLACES = {Location.MANY: "MULT ", Location.COORDINATOR: "COOR ", Location.ONE: "3"}
TYPES = {"CO-TABLE": "CO", "DP-TABLE": "DP", "INDEX": "IX", "DP-INDEX": "LI", "NICKNM": "NK", "TABFNC": "TF"}
APPLIED = {"Predicate": "JOIN", "Start": "START", "Stop": "STOP", "Residual": "RESID"}


def tables_of(plan, time="2026-03-01-09.30.00.000001", tag=""):
    """Each table's rows, by its name without EXPLAIN_."""
    tables = {}

    def add(table, **cells):
        tables.setdefault(table, []).append({"EXPLAIN_TIME": time, "STMTNO": 1, "SECTNO": 201, **cells})

    add("STATEMENT", EXPLAIN_LEVEL="O", QUERYTAG=f"{tag:20}", STATEMENT_TEXT=plan.statement)
    add("STATEMENT", EXPLAIN_LEVEL="P", QUERYTAG=f"{tag:20}", STATEMENT_TEXT=plan.rewritten_statement)
    add("INSTANCE", PARALLELISM={True: "IP", False: "N ", None: None}[plan.partitioned_database])
    for item in dict.fromkeys(item._replace(alias="") for op in plan.operators.values() for item in op.objects):
        add("OBJECT", OBJECT_SCHEMA=item.schema, OBJECT_NAME=item.name, OBJECT_TYPE=TYPES.get(item.label, "TA"))
    for id, op in plan.operators.items():
        add("OPERATOR", OPERATOR_ID=id, OPERATOR_TYPE=f"{split_name(op.name).base:6}", TOTAL_COST=op.cost.value)
        for name, value in ({"BLDLEVEL": "made up"} if id == 1 else {} | arguments(plan, op)).items():
            for line in reversed(value.split("\n")):
                add("ARGUMENT", OPERATOR_ID=id, ARGUMENT_TYPE=f"{name:8}", ARGUMENT_VALUE=line)
        for item in op.predicates:
            how = APPLIED.get(item.label.split()[0], "SARG")
            add(
                "PREDICATE", OPERATOR_ID=id, HOW_APPLIED=how, FILTER_FACTOR=item.filter_factor, PREDICATE_TEXT=item.text
            )
        for stream in op.inputs:
            add("STREAM", STREAM_ID=len(tables.get("STREAM", ())) + 1, **_stream(op, stream))
    return tables


def _stream(operator, stream):
    item = None if isinstance(stream.source, int) else stream.source
    ends = [("D", -1) if item else ("O", stream.source), ("O", operator.id)]
    (source_type, source), (target_type, target) = ends[::-1] if item and operator.kind is Kind.WRITE else ends
    marks = ["(D)" if key.descending else "(A)" for key in stream.order] + [""] * len(stream.columns)
    keys = stream.partitioning.keys if stream.partitioning else ()
    return {
        "SOURCE_TYPE": source_type,
        "SOURCE_ID": source,
        "TARGET_TYPE": target_type,
        "TARGET_ID": target,
        "OBJECT_SCHEMA": item and f"{item.schema:8}",
        "OBJECT_NAME": item and item.name,
        "STREAM_COUNT": stream.rows.value,
        "COLUMN_NAMES": "".join(f"+{key.text}{mark}" for key, mark in zip(stream.columns, marks, strict=False)),
        "PMID": stream.partitioning.function.split()[1] if keys else None,
        "SINGLE_NODE": PLACES.get(stream.location),
        "PARTITION_COLUMNS": "".join(f"+{number}: {key.text}" for number, key in enumerate(keys, 1)),
    }


def merged(*many):
    return {name: [row for tables in many for row in tables.get(name, ())] for tables in many for name in tables}


def files_of(tables, spell=lambda value: value, heading=str, encoding="utf-8", **dialect):
    files = {}
    for name, rows in tables.items():
        text = io.StringIO()
        writer = csv.writer(text, **{"lineterminator": "\n", **dialect})
        writer.writerows([map(heading, rows[0]), *(map(spell, row.values()) for row in rows)])
        files[f"EXPLAIN_{name}.csv"] = text.getvalue().encode(encoding)
    return files


def plans_in(files):
    reading = read_export(files)
    assert not reading.errors
    return reading.plans


def save(tables, folder):
    folder.mkdir(exist_ok=True, parents=True)
    for name, data in files_of(tables).items():
        (folder / name).write_bytes(data)
    return folder


def database(tables, schema="main"):
    connection = sqlite3.connect(":memory:")
    quoted = '"{}"'.format(schema.replace('"', '""'))
    if schema != "main":
        connection.execute(f"ATTACH ':memory:' AS {quoted}")
    for name, rows in tables.items():
        columns = ", ".join(f'"{column}"' for column in rows[0])
        connection.execute(f"CREATE TABLE {quoted}.EXPLAIN_{name} ({columns})")
        marks = ", ".join("?" * len(rows[0]))
        connection.executemany(f"INSERT INTO {quoted}.EXPLAIN_{name} VALUES ({marks})", [[*r.values()] for r in rows])
    connection.commit()
    return connection
