"""A workload's tables and statements: from SQL files, or from DuckDB's generators of TPC-H and TPC-DS."""

import re
import tempfile
import tomllib
from importlib.resources import files
from pathlib import Path

import duckdb
import sqlglot
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import traverse_scope


def duck(name):
    link = duckdb.connect()
    link.sql(f"LOAD '{next(Path(str(files(f'duckdb_extension_{name}'))).rglob('*.duckdb_extension'))}'")
    return link


def recipe(workload):
    path = workload / "duckdb.toml"
    own = tomllib.loads(path.read_text()) if path.exists() else {}
    return recipe(workload.parent / own["based-on"]) | own if "based-on" in own else own


def generate(server, workload):
    """With primary keys, and no other index."""
    made = recipe(workload)
    source = duck(made["extension"])
    source.sql(f"CALL {made['generate']}")
    server.run(f"CREATE SCHEMA {server.schema}")
    for table, key in made["primary-keys"].items():
        columns = ", ".join(f"{row[0]} {row[1]}" for row in source.sql(f"DESCRIBE {table}").fetchall())
        server.run(f"CREATE TABLE {table} ({columns})")
        with (
            tempfile.NamedTemporaryFile(suffix=".csv") as file,
            server.link.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv)") as copy,
        ):
            source.sql(f"COPY {table} TO '{file.name}' (HEADER false, USE_TMP_FILE false)")
            copy.write(Path(file.name).read_bytes())
        server.run(f"ALTER TABLE {table} ADD PRIMARY KEY ({key})")


def load(server, workload):
    if server.rows(f"SELECT 1 FROM pg_namespace WHERE nspname = '{server.schema}'"):
        return
    with server.link.transaction():  # A load that is interrupted must not pass for a whole one.
        if recipe(workload):
            generate(server, workload)
        else:
            server.run((workload / "schema.sql").read_text())
    server.run("SET default_statistics_target = 1000")
    server.run("VACUUM (ANALYZE, FREEZE)")


def statements(workload):
    """Each with its name, and any indexes that `-- name: table(columns); ...` above it offers to the search."""
    if made := recipe(workload):
        for number, sql in (
            duck(made["extension"])
            .sql(f"SELECT query_nr, query FROM {made['extension']}_queries() WHERE {made['queries']}")
            .fetchall()
        ):
            sql = re.sub(r"(?i)\s+NULLS (FIRST|LAST)", "", sql).strip().rstrip(";")
            yield f"q{number:02}", re.sub(r"(?i)\bLIMIT (\d+)", r"FETCH FIRST \1 ROWS ONLY", sql), []
        return
    for name, known, sql in re.findall(r"^-- ([\w-]+):(.*)\n([^;]+);", (workload / "queries.sql").read_text(), re.M):
        yield name, sql, [index.strip() for index in known.split(";") if index.strip()]


def numbered(server, sql):
    """As Db2's optimized statement has it: views expanded, each table called Qn, and each column by that name."""
    schema = {}
    for row in server.rows(
        f"SELECT table_name, column_name FROM information_schema.columns "
        f"WHERE table_schema = '{server.schema}' ORDER BY ordinal_position"
    ):
        schema.setdefault(row["table_name"], {})[row["column_name"]] = "text"
    views = {
        row["viewname"]: row["definition"]
        for row in server.rows(f"SELECT * FROM pg_views WHERE schemaname = '{server.schema}'")
    }

    def expanded(node):
        if isinstance(node, exp.Table) and node.name in views:
            return sqlglot.parse_one(views[node.name], read="postgres").transform(expanded).subquery(node.alias_or_name)
        return node

    tree = sqlglot.parse_one(sql, read="postgres").transform(expanded)
    tree, count = (
        qualify(tree, dialect="postgres", db=server.schema, schema={server.schema: schema}, quote_identifiers=False),
        0,
    )
    for scope in traverse_scope(tree):
        columns = list(scope.columns) + [
            column for having in scope.expression.find_all(exp.Having) for column in having.find_all(exp.Column)
        ]
        for name, (node, _) in scope.selected_sources.items():
            count += 1
            holder = node if isinstance(node, exp.Table) else node.find_ancestor(exp.Subquery)
            while not holder.alias and isinstance(holder.parent, exp.Subquery):
                holder = holder.parent
            holder.args.get("alias").set("this", exp.to_identifier(f"q{count}"))
            for column in columns:
                if column.table == name:
                    column.set("table", exp.to_identifier(f"q{count}"))
    return tree.sql(dialect="postgres")


def catalog(server):
    """The tables and indexes, as db2look would list them."""
    tables = server.rows(f"""SELECT c.relname,
          string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum) AS columns
        FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
        WHERE relkind = 'r' AND relnamespace = '{server.schema}'::regnamespace GROUP BY 1""")
    indexes = server.rows(
        f"SELECT indexdef FROM pg_indexes WHERE schemaname = '{server.schema}' AND indexname NOT LIKE 'tried%'"
    )
    lines = [f"CREATE TABLE {server.schema}.{row['relname']} ({row['columns']})" for row in tables]
    lines += [
        row["indexdef"].replace("INDEX ", f"INDEX {server.schema}.").replace(" USING btree", "") for row in indexes
    ]
    return re.sub(r"\b(TEXT|CHARACTER VARYING)\b(?!\()", "VARCHAR(120)", ";\n".join(lines).upper()) + ";\n"
