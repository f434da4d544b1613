"""Stand-ins for db2, db2exfmt and db2look, which answer in the documented forms. A test links each name to this file.

The state is a JSON file: `cache`, the statements with their reports and figures; `errors`, an SQL code for each text
that a command holds; `ddl`; the CLP's `labels` and `encoding`; and what has happened, as `instances` and `commands`.
A statement's `waits` and the columns that this Db2 `lacks` go by Db2's names. `views` has the rows of those in VIEWS.
"""

import json
import os
import re
import signal
import sqlite3
import sys
from pathlib import Path

MESSAGES = {
    "SQL0104N": "An unexpected token was found.  SQLSTATE=42601",
    "SQL0204N": '"APP.GONE" is an undefined name.  SQLSTATE=42704',
    "SQL0219N": 'The required Explain table "SYSTOOLS.EXPLAIN_INSTANCE" does not exist.  \nSQLSTATE=42704',
    "SQL0220N": "An Explain table does not have the proper definition.  SQLSTATE=55002",
    "SQL0551N": "The statement failed because the authorization ID does not have the \nrequired authorization or "
    'privilege to perform the operation.  Authorization \nID: "APP".  Operation: "INSERT". Object: '
    '"SYSTOOLS.EXPLAIN_INSTANCE".  \nSQLSTATE=42501',
    "SQL0911N": "トランザクションがロールバックされました。 SQLSTATE=40001",
    "SQL1013N": "The database alias name could not be found.  SQLSTATE=42705",
    "SQL20501N": 'The section was not found. Reason code = "1".  SQLSTATE=4274L',
    "SQL20503N": 'The section cannot be explained. Reason code = "5".  SQLSTATE=55075',
}
PREAMBLE = (
    "DB21034E  The command was processed as an SQL statement because it was not a \n"
    "valid Command Line Processor command.  During SQL processing it returned:"
)
TABLE_SPACES = 'CREATE LARGE TABLESPACE "WIDE" IN DATABASE PARTITION GROUP IBMDEFAULTGROUP\n\t PAGESIZE 8192;\n'
VIEWS = {
    "SYSCAT.TABLES": "TABSCHEMA, TABNAME, TYPE, OWNERTYPE",
    "SYSCAT.INDEXES": "TABSCHEMA, TABNAME, INDSCHEMA, INDNAME, IID, LASTUSED, CREATE_TIME",
    "MON_GET_TABLE": "TABSCHEMA, TABNAME, ROWS_INSERTED, ROWS_UPDATED, ROWS_DELETED, ROWS_READ, TABLE_SCANS",
    "MON_GET_INDEX": "TABSCHEMA, TABNAME, IID, INDEX_SCANS, INDEX_ONLY_SCANS, KEY_UPDATES",
    "MON_GET_DATABASE": "DB_CONN_TIME",
}
ACTIVATED, NOW = "2026-01-01-10.00.00.000000", "2026-03-02-10.00.00.000000"


def fail(code, command=""):
    if command.startswith(("EXPLAIN", "DELETE", "SET")):
        print(PREAMBLE)
    print(f"{code}  {MESSAGES.get(code, 'A database connection does not exist.')}")
    return 4


def explained(state, report, tag=""):
    state["clock"] = state.get("clock", 0) + 1
    state["instances"].append({"time": f"2026-03-02-10.00.00.{state['clock']:06}", "report": report, "tag": tag})
    if state.get("terminate_after") == state["clock"]:
        os.kill(state["shell"], signal.SIGTERM)
    return state["instances"][-1]["time"]


def db2(state, arguments):
    command = " ".join(word for word in arguments if word not in ("-x", "-q"))
    if "-q" not in arguments:
        command = command.replace("\n", " ")
    state["commands"].append(command)
    state["locales"] = sorted({*state.get("locales", []), os.environ.get("LC_ALL", "unset")})
    if code := next((code for text, code in state["errors"].items() if text in command), None):
        return fail(code, command)
    if command.upper().startswith(("CONNECT", "TERMINATE")):
        state["shell"] = os.getppid()
        return 0
    if state.get("shell") != os.getppid():  # The CLP's connection belongs to the shell that made it.
        return fail("SQL1024N")
    if found := re.fullmatch(r'SET CURRENT SCHEMA = "((?:[^"]|"")+)"', command):
        state["schema"] = found[1].replace('""', '"')
        return 0
    if found := re.match(r"EXPLAIN PLAN SET QUERYTAG = '([^']{1,20})' FOR (.*)", command, re.DOTALL):
        if "FROM BARE" in command and state.get("schema") != state["owner"]:
            return fail("SQL0204N", command)
        explained(state, state["cache"][0]["report"].replace("QUERYNO:", f"FOR: {found[2]}\n\tQUERYNO:"), found[1])
        return 0
    if found := re.match(r"CALL SYSPROC.EXPLAIN_FROM_SECTION\(x'(\w+)', 'M', NULL, \d+, NULL(, \?){5}\)", command):
        time = explained(state, next(item["report"] for item in state["cache"] if item["id"] == found[1]))
        values = {"EXPLAIN_SCHEMA": "SYSTOOLS", "EXPLAIN_REQUESTER": "DB2INST1", "EXPLAIN_TIME": time}
        values |= {"SOURCE_NAME": "SYSSH200", "SOURCE_SCHEMA": "NULLID  ", "SOURCE_VERSION": ""}
        print("\n  Value of output parameters\n  --------------------------")
        name_label, value_label = state.get("labels", ["Parameter Name  : ", "Parameter Value : "])
        print(*(f"  {name_label}{name}\n  {value_label}{values[name]}\n" for name in values), sep="\n")
        print("  Return Status = 0")
        return 0
    if found := re.match(r"""DELETE FROM "SYSTOOLS".EXPLAIN_INSTANCE WHERE .* EXPLAIN_TIME = '(.*?)'""", command):
        if state.get("deletes_nothing"):
            print("SQL0100W  No row was found for FETCH, UPDATE or DELETE.  SQLSTATE=02000")
            return 1
        state["instances"] = [item for item in state["instances"] if item["time"] != found[1]]
        return 0
    if lacking := [name for name in state.get("lacks", []) if re.search(rf"\b{name}\b", command)]:
        print(f'SQL0206N  "{lacking[0]}" is not valid in the context where it is \nused.  SQLSTATE=42703')
        return 4
    rows = select(state, command)
    print(*rows, sep="\n", end="\n" * bool(rows))
    return 0 if rows else 1


def substr(text, length):
    """SUBSTR counts bytes, and so can end inside a character."""
    return text.encode()[:length].ljust(length).decode(errors="surrogateescape")


def figures(item, command):
    waits = re.findall(r"SUM\((\w+_(?:WAIT|READ)_TIME)\)", command)
    values = [*item["figures"], *(item.get("waits", {}).get(name, 0) for name in waits)]
    return " ".join(f"{'-' if value is None else value:>20}" for value in values)


def activity(state, command):
    """SQLite runs the query, so that its joins and sums are tested. As in Db2, trailing blanks do not count."""
    database, rows = sqlite3.connect(":memory:"), {"MON_GET_DATABASE": [[ACTIVATED]], **state.get("views", {})}
    database.execute("ATTACH ':memory:' AS SYSCAT")
    database.execute("PRAGMA automatic_index = OFF")  # Such an index would tell names apart by their blanks.
    database.create_function("VARCHAR", 1, lambda value: None if value is None else str(value))
    for view, columns in VIEWS.items():
        database.execute(f"CREATE TABLE {view} ({columns.replace(',', ' COLLATE RTRIM,')})")
        database.executemany(f"INSERT INTO {view} VALUES ({re.sub(r'[A-Z_]+', '?', columns)})", rows.get(view, []))
    command = re.sub(r"TABLE\((\w+)\((?:NULL, NULL, )?-2\)\)", r"\1", command)
    command = re.sub(r"\bCHAR\((\S+), ISO\)", r"\1", command).replace("CURRENT_TIMESTAMP", f"'{NOW}'")
    return [f"{line:<1200}" for (line,) in database.execute(command)]


def select(state, command):
    if "MON_GET_DATABASE" in command:
        return activity(state, command)
    if "MON_GET_PKG_CACHE_STMT" in command:
        ranking = re.search(r"ORDER BY SUM\((\w+)\)", command)[1]
        column = ["COORD_STMT_EXEC_TIME", "TOTAL_CPU_TIME", "ROWS_READ"].index(ranking) + 1
        unwanted = [part.replace("!_", "_") for part in re.findall(r"NOT LIKE '%(.*?)%'", command)]
        wanted = [item for item in state["cache"] if not any(part in item["text"] for part in unwanted)]
        top = sorted(wanted, key=lambda item: -item["figures"][column])
        return [
            f"{item['id']} {0:>6} {figures(item, command)} {substr(item['text'], 70)}"
            for item in top[: int(re.search(r"FETCH FIRST (\d+)", command)[1])]
        ]
    if "SYSCAT.TABLES" in command:
        return [f"{'SYSTOOLS':<128}"] * state.get("has_tables", True)
    tag = re.search(r"""FROM "SYSTOOLS".EXPLAIN_STATEMENT\s+WHERE QUERYTAG = '(.*?)'""", command)[1]
    return [f"{item['time']} {'SQLC2P31':<128} {'NULLID':<128}" for item in state["instances"] if item["tag"] == tag]


def db2exfmt(state, arguments):
    options = dict(zip(arguments[::2], arguments[1::2], strict=True))
    reports = [item["report"] for item in state["instances"] if item["time"] == options["-w"]]
    Path(options["-o"]).write_text("".join(reports) if "db2exfmt" not in state["errors"] else "DB2 Universal Database")
    return 0


def db2look(state, arguments):
    """The tables are another user's, so they need -a. Table spaces need -l."""
    ddl = state["ddl"] if "-a" in arguments else "CONNECT TO MYDB;\nCONNECT RESET;\nTERMINATE;\n"
    if "-l" in arguments:
        ddl = ddl.replace("CREATE TABLE ", f"{TABLE_SPACES}CREATE TABLE ", 1)
    Path(arguments[arguments.index("-o") + 1]).write_text(ddl)
    return 0


def install(folder, state):
    """Returns the environment in which a shell finds the three tools."""
    for tool in ("db2", "db2exfmt", "db2look"):
        (folder / tool).write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{__file__}" {tool} "$@"\n')
        (folder / tool).chmod(0o755)
    (folder / "state.json").write_text(json.dumps({"errors": {}, "instances": [], "commands": [], **state}))
    return {**os.environ, "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}", "DB2_STATE": str(folder / "state.json")}


if __name__ == "__main__":
    path = Path(os.environ["DB2_STATE"])
    kept = json.loads(path.read_text())
    sys.stdout.reconfigure(encoding=kept.get("encoding", "utf-8"), errors="surrogateescape")
    status = globals()[sys.argv[1]](kept, sys.argv[2:])
    path.write_text(json.dumps(kept))
    sys.exit(status)
