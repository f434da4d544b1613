"""The Db2 commands for each fix, chosen to affect as little else as possible."""

from collections.abc import Iterator
from dataclasses import replace

from explainer.ir import DataObject, Key, ObjectKind
from explainer.ir.actions import (
    CollectStatistics,
    Command,
    CreateIndex,
    DropIndex,
    FindWrapper,
    Fix,
    Impact,
    Knob,
    MoveTable,
    Reorganize,
    Replicate,
    Set,
    Stage,
    Wear,
)
from explainer.sql.keywords import column_list, identifier, string

_IN_PLACE = {
    Wear.OVERFLOWS: "CLEANUP OVERFLOWS",
    Wear.EMPTY_PAGES: "ALLOW WRITE ACCESS",
    Wear.DISORDER: "ALLOW WRITE ACCESS FULL INDEX {} NOTRUNCATE TABLE",
}


def spell(fix: Fix) -> Iterator[Command]:
    match fix:
        case CreateIndex():
            yield _create_index(fix)
        case DropIndex():
            yield _drop_index(fix)
        case CollectStatistics() if fix.table.kind is ObjectKind.NICKNAME:
            schema = string(fix.table.schema) if fix.table.schema else "NULL"
            yield Command(f"CALL SYSPROC.NNSTAT(NULL, {schema}, {string(fix.table.name)}, NULL, NULL, 0, NULL, ?)")
        case CollectStatistics():
            yield _runstats(fix)
        case Reorganize():
            yield _reorg(fix)
        case Set(Knob.INTRA_PARALLEL):
            call = "CALL SYSPROC.ADMIN_SET_INTRA_PARALLEL({})"
            yield Command(call.format("'YES'"), call.format("NULL"))
            yield Command(
                "SET CURRENT DEGREE 'ANY'", caution="it takes effect in the next transaction, so commit first"
            )
        case Set():
            yield _set(fix)
        case MoveTable():
            yield from _move(fix)
        case Replicate():
            yield from _replica(fix)
        case FindWrapper(server, nickname):
            test = f"= {string(server)}"
            if nickname and not server:
                test = f"IN (SELECT SERVERNAME FROM SYSCAT.NICKNAMES WHERE {catalog_row(nickname)})"
            yield Command(f"SELECT WRAPNAME FROM SYSCAT.SERVERS WHERE SERVERNAME {test}")


def in_script(fix: Fix, command: Command) -> Iterator[str]:
    if fix.stage is Stage.LATER and fix.table:
        yield "-- The REORG has ended when this says COMPLETED:"
        yield f"-- SELECT REORG_STATUS FROM SYSIBMADM.SNAPTAB_REORG WHERE {catalog_row(fix.table)};"
    if isinstance(fix, CollectStatistics) and command.is_utility and fix.impact is Impact.ONLINE:
        yield from _keeping_profile(fix)
    else:
        if command.is_utility:
            yield "-- A CLP command: over JDBC, send it through ADMIN_CMD."
        yield f"{command.text};"


def _keeping_profile(fix: CollectStatistics) -> Iterator[str]:
    """No text shows whether a table has a profile or column groups, so the script looks."""

    def run(text: str) -> str:
        return f"    CALL SYSPROC.ADMIN_CMD({string(text)});"

    def skip(reason: str) -> str:
        return f"    SIGNAL SQLSTATE '75001' SET MESSAGE_TEXT = 'Not run: {reason}';"

    row, adds_groups = catalog_row(fix.table), any(group[1:] for group in fix.groups)
    if adds_groups:
        yield "-- SET PROFILE makes automatic RUNSTATS keep the column groups. Undo that with:"
        yield f"-- RUNSTATS ON TABLE {object_name(fix.table)} UNSET PROFILE;"
    yield from ["--#SET TERMINATOR @", "BEGIN"]
    yield f"  IF EXISTS (SELECT 1 FROM SYSCAT.TABLES WHERE {row} AND STATISTICS_PROFILE IS NOT NULL) THEN"
    yield skip("add the column groups to the profile of the table") if adds_groups else run(_by_profile(fix.table))
    yield f"  ELSEIF EXISTS (SELECT 1 FROM SYSCAT.COLGROUPCOLS WHERE {row}) THEN"
    yield from [skip("it would discard the column group statistics of the table"), "  ELSE"]
    runstats = _runstats(replace(fix, has_groups=False)).text
    yield run(f"{runstats} SET PROFILE" if adds_groups else runstats)
    yield from ["  END IF;", "END@", "--#SET TERMINATOR ;"]


def object_name(item: DataObject) -> str:
    return ".".join(identifier(part) for part in (item.schema, item.name) if part)


def _schema(table: DataObject) -> str:
    return string(table.schema) if table.schema else "CURRENT SCHEMA"


def catalog_row(table: DataObject) -> str:
    return f"TABSCHEMA = {_schema(table)} AND TABNAME = {string(table.name)}"


def _create_index(fix: CreateIndex) -> Command:
    name = object_name(fix.name)
    keys = ", ".join(
        (key.expression or identifier(key.column)) + (" DESC" if key.descending else "") for key in fix.keys
    )
    text = f"CREATE INDEX {name} ON {object_name(fix.table)} ({keys}) COLLECT SAMPLED DETAILED STATISTICS"
    cautions = []
    if fix.widens:
        cautions.append(f"it is a wider version of {fix.widens}, which can be dropped once plans use the new index")
    if page := fix.page_size_needed:
        cautions.append(f"its key needs pages of {page // 1024} KB or more, and the catalog shows no page size")
    return Command(text, f"DROP INDEX {name}", "; ".join(cautions))


def _drop_index(fix: DropIndex) -> Command:
    def spelt(key: Key) -> str:
        return (identifier(key.column.name) if key.column else key.text) + (" DESC" if key.descending else "")

    name, columns, options = object_name(fix.index), fix.definition.columns, fix.definition.options
    assert options
    keys = ", ".join(spelt(key) for key in columns if key.descending is not None)
    included = ", ".join(spelt(key) for key in columns if key.descending is None)
    undo = [
        f"CREATE INDEX {name} ON {object_name(fix.table)} ({keys})",
        *(clause for clause in options.clauses if clause.endswith("PARTITIONED")),
        f"IN {identifier(options.table_space)}" if options.table_space else "",
        f"INCLUDE ({included})" if included else "",
        *(clause for clause in options.clauses if not clause.endswith("PARTITIONED")),
    ]
    caution = "needs an exclusive lock on the table, and invalidates its packages"
    condition = "no rare job, optimization profile or standby needs the index"
    return Command(f"DROP INDEX {name}", " ".join(filter(None, undo)), caution, condition=condition)


def _by_profile(table: DataObject) -> str:
    return f"RUNSTATS ON TABLE {object_name(table)} USE PROFILE"


def _runstats(fix: CollectStatistics) -> Command:
    groups = ", ".join(column_list(group) for group in fix.groups if group[1:])
    if fix.has_groups:
        addition = f", so add {groups} to the profile first" if groups else ""
        caution = (
            f"{fix.table} has column groups, which only its profile keeps{addition}; "
            "without a profile, name every group in SYSCAT.COLGROUPCOLS again and specify SET PROFILE"
        )
        return Command(_by_profile(fix.table), caution=caution, is_utility=True)
    columns = f" ON ALL COLUMNS AND COLUMNS ({groups})" if groups else ""
    text = f"RUNSTATS ON TABLE {object_name(fix.table)}{columns} WITH DISTRIBUTION AND SAMPLED DETAILED INDEXES ALL"
    with_profile = "add the column group to the profile instead" if groups else "specify USE PROFILE instead"
    return Command(text, caution=f"where a table has a statistics profile, {with_profile}", is_utility=True)


def _reorg(fix: Reorganize) -> Command:
    table, index = object_name(fix.table), object_name(fix.by_index) if fix.by_index else ""
    if fix.wear is Wear.DELETED_ENTRIES:
        return Command(f"REORG INDEXES ALL FOR TABLE {table} ALLOW WRITE ACCESS CLEANUP ALL", is_utility=True)
    if fix.offline_because:
        caution = f"takes the table offline; Db2 cannot do it in place, since the table {fix.offline_because}"
        by_index = f" INDEX {index}" if index else ""
        return Command(f"REORG TABLE {table}{by_index}", caution=caution, is_utility=True)
    caution = "the REORG runs in the background and writes a lot of log; collect statistics once it has ended"
    if fix.wear is Wear.EMPTY_PAGES:
        caution += "; writers wait a moment at its end, while it truncates the table"
    text = f"REORG TABLE {table} INPLACE {_IN_PLACE[fix.wear].format(index)}"
    return Command(text, None, caution, True, "no other order of the table matters more" if index else "")


def _set(fix: Set) -> Command:
    match fix.knob:
        case Knob.OPTIMIZATION_LEVEL:
            return Command(f"SET CURRENT QUERY OPTIMIZATION = {fix.value}")
        case Knob.ROW_LOCKS:
            assert fix.table
            alter = f"ALTER TABLE {object_name(fix.table)} LOCKSIZE"
            return Command(
                f"{alter} ROW", f"{alter} TABLE", "locks the table until the commit, and invalidates its packages"
            )
        case Knob.SORT_HEAP:
            caution = "lets every sort in the database use that much memory, and turns off self-tuning of SORTHEAP"
            condition = "SORTHEAP is now below this value and not self-tuned, and SHEAPTHRES_SHR has room"
            return Command(f"UPDATE DB CFG USING SORTHEAP {fix.value}", None, caution, True, condition)
        case Knob.STATEMENT_HEAP:
            caution = "changes the memory for compiling every statement in the database"
            # AUTOMATIC alone is the default. It is the size under it that limits the search for a join order.
            text = f"UPDATE DB CFG USING STMTHEAP {fix.value} AUTOMATIC"
            return Command(text, None, caution, True, "STMTHEAP is now below this value")
        case _:
            alter = f"ALTER SERVER {identifier(fix.server)} OPTIONS"
            caution = "changes the plans of all that server's nicknames; if the option exists, write SET for ADD"
            condition = "the source collates text exactly as Db2 does; otherwise queries return wrong rows"
            add, drop = f"{alter} (ADD COLLATING_SEQUENCE 'Y')", f"{alter} (DROP COLLATING_SEQUENCE)"
            return Command(add, drop, caution, condition=condition)


def _move(fix: MoveTable) -> Iterator[Command]:
    def call(key: tuple[str, ...], space: str, index_space: str) -> str:
        columns = ", ".join('"{}"'.format(column.replace('"', '""')) for column in key)
        arguments = (fix.table.name, space, index_space, space, "", columns, "", "", "ALLOW_READ_ACCESS", "MOVE")
        return f"CALL SYSPROC.ADMIN_MOVE_TABLE({_schema(fix.table)}, {', '.join(map(string, arguments))})"

    value = " || ".join(f"VARCHAR({identifier(column)})" if fix.key[1:] else identifier(column) for column in fix.key)
    bucket = f"MOD(ABS(BIGINT(HASH4({value}))), {fix.partitions})"
    yield Command(f"SELECT {bucket}, COUNT_BIG(*) FROM {object_name(fix.table)} GROUP BY {bucket}")
    caution = "copies the table, needs room for the copy, and blocks writers until it is done"
    if fix.is_columnar:
        caution += "; older releases cannot move a column-organized table"
    undo = call(fix.old_key, fix.old_table_space, fix.old_index_space or fix.old_table_space) if fix.old_key else None
    if not undo:
        caution += "; no undo is given, since it has no known key to go back to"
    condition = "the SELECT, which tests the new key for skew, returns about equal counts"
    yield Command(call(fix.key, fix.table_space, fix.table_space), undo, caution, condition=condition)


def _replica(fix: Replicate) -> Iterator[Command]:
    replica = fix.name
    name, space = object_name(replica), f" IN {identifier(fix.table_space)}" if fix.table_space else ""
    refresh = "DEFERRED MAINTAINED BY SYSTEM" if fix.is_columnar else "IMMEDIATE"
    query = f"(SELECT * FROM {object_name(fix.table)}) DATA INITIALLY DEFERRED REFRESH {refresh}"
    organization = " ORGANIZE BY COLUMN" if fix.is_columnar else ""
    yield Command(
        f"CREATE TABLE {name} AS {query} DISTRIBUTE BY REPLICATION{space}{organization}", f"DROP TABLE {name}"
    )
    yield Command(f"REFRESH TABLE {name}")
    if fix.is_columnar:
        effect = (
            "returns stale rows until it is refreshed again; only a connection with CURRENT REFRESH AGE ANY uses it"
        )
    else:
        effect = "slows every later write to the table"
    conditions = [] if fix.is_key_known or fix.is_columnar else [f"{fix.table} has a unique key"]
    if fix.serial > 1 and not fix.is_key_known:
        conditions.append(f"{replace(fix, serial=1).name} is not a replica of it already")
    if page := fix.page_size_needed:
        conditions.append(
            f"you add IN and a table space with pages of {page // 1024} KB in the partition group of {fix.beside}"
        )
    elif fix.beside and not fix.table_space:
        conditions.append(f"you add IN and the table space of {fix.beside}")
    caution = f"blocks writers while it fills the replica, and {effect}"
    yield _runstats(CollectStatistics(replica))._replace(caution=caution, condition=", and ".join(conditions))
