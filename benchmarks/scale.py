"""What ten times the input costs `tune`, in the CPU time of all its processes: python -m benchmarks.scale [CASE ...]"""

import argparse
import csv
import random
import sys
import tempfile
from pathlib import Path

from tabulate import tabulate

from benchmarks.meter import EXPLAINER, compile_package, measure
from tests.support import db2

MOST = 12
TABLE_ROWS = 5_000_000


def write_plan(path, table, selected, tested):
    """A scan of a large table for a few rows, which an index would help. Returns its statement."""
    where = " AND ".join(f"{column} = ?" for column in tested)
    statement = f"SELECT {', '.join(selected)} FROM {table} WHERE {where}"
    predicates = [(f"(Q1.{column} = ?)", 1e-5 ** (1 / len(tested))) for column in tested]
    scan = db2.table_scan(table, "Q1", TABLE_ROWS, *predicates, needs=" ".join(selected))
    path.write_text(db2.report(scan, statement, drawn=False))
    return statement


def write_metrics(folder, statements):
    with open(folder / "workload.csv", "w", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(["STMT_TEXT", "NUM_EXECUTIONS", "STMT_EXEC_TIME", "ROWS_READ"])
        table.writerows([text, 100, 50_000 + number, 100 * TABLE_ROWS] for number, text in enumerate(statements))


def catalog_and_metrics(folder, plans):
    """For 3,000 plans, 5,000 tables and 100,000 rows. The rows go by text, and most fit no plan."""
    tables, columns = [f"APP.T{number}" for number in range(plans * 5 // 3)], [f"C{number}" for number in range(12)]
    definitions = ", ".join(f"{column} INTEGER NOT NULL" for column in columns)
    (folder / "catalog.ddl").write_text(
        "".join(
            f"CREATE TABLE {table} ({definitions});\nCREATE UNIQUE INDEX {table}_PK ON {table} (C0);\n"
            for table in tables
        )
    )
    statements = [
        write_plan(folder / f"{number}.exfmt", tables[number], columns[:3], ["C5"]) for number in range(plans)
    ]
    statements += [
        f"SELECT C1, C2 FROM {tables[number % len(tables)]} WHERE C0 = {number}"
        for number in range(plans, plans * 100 // 3)
    ]
    write_metrics(folder, statements)


def needless_indexes(folder, plans):
    """For each plan ten tables, each with a prefix and an unused index, and their counters."""
    names = [f"T{number}" for number in range(plans * 10)]
    (folder / "catalog.ddl").write_text(
        "".join(
            f"CREATE TABLE APP.{name} (A INT, B INT, C INT);\n"
            + "".join(f"CREATE INDEX APP.{name}_{key} ON APP.{name} ({', '.join(key)});\n" for key in ("A", "AB", "B"))
            for name in names
        )
    )
    (folder / "tables.csv").write_text("TABNAME,ROWS_INSERTED\n" + "".join(f"{name},1000000\n" for name in names))
    rows = "".join(f"{name}_B,0,2026-01-01,2026-03-01\n" for name in names)
    (folder / "indexes.csv").write_text(f"INDNAME,INDEX_SCANS,DB_CONN_TIME,CAPTURE_TIME\n{rows}")
    for number in range(plans):
        write_plan(folder / f"{number}.exfmt", f"APP.T{number}", ["A"], ["C"])


def shared_select_list(folder, plans):
    """The texts part only after 60 columns. Each has a row of metrics, and ten more rows are cut before they part."""
    selected = [f"ATTRIBUTE_{number}" for number in range(60)]
    statements = [
        write_plan(folder / f"{number}.exfmt", f"APP.T{number // 10}", selected, [f"C{number}"])
        for number in range(plans)
    ]
    write_metrics(folder, statements + [text[:500] for text in statements] * 10)


def shared_table(folder, plans):
    """Each tests one to four of 40 columns, so that most want an index of their own."""
    chance, columns = random.Random(1), [f"C{number}" for number in range(40)]
    for number in range(plans):
        tested = chance.sample(columns, chance.randint(1, 4))
        write_plan(folder / f"{number}.exfmt", "APP.ORDERS", chance.sample(columns, 3), tested)


CASES = {
    "drops": ("with ten tables each, and indexes to drop", needless_indexes, 500),
    "catalog": ("with a catalog and metrics", catalog_and_metrics, 3000),
    "select-list": ("that share a long select list", shared_select_list, 3000),
    "table": ("that share a table", shared_table, 3000),
}


def rows(folder, names=CASES, plans=None, rounds=3):
    for name in names:
        title, write, usual = CASES[name]
        larger = plans or usual
        inputs = {size: folder / f"{name}-{size}" for size in (larger, larger // 10)}
        for size, path in inputs.items():
            path.mkdir(parents=True, exist_ok=True)
            write(path, size)
        work, base = measure([[EXPLAINER, "tune", path] for path in inputs.values()], rounds)
        yield f"tune, {larger:,} plans {title}", "a tenth of the input", work[0], base[0], MOST


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)}; the default is all")
    parser.add_argument("--plans", type=int, help="in the larger input, in place of each case's own number")
    parser.add_argument("--rounds", type=int, default=0, help="runs to take the median of, after a first; 0 runs once")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the inputs there, as for a profiler")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - CASES.keys():
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    compile_package()
    with tempfile.TemporaryDirectory() as folder:
        found = list(rows(arguments.keep or Path(folder), arguments.cases or CASES, arguments.plans, arguments.rounds))
    table = [[work, seconds, base, seconds / base, most] for work, _, seconds, base, most in found]
    print(tabulate(table, ["Work", "CPU s", "For a tenth", "Ratio", "At most"], "github", floatfmt=".2f"))
    return int(any(ratio > most for *_, ratio, most in table))


if __name__ == "__main__":
    sys.exit(main())
