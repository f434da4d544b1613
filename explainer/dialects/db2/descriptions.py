"""The words that Plan Details print beside a name. Readers go by the names; only a printer needs these."""

from explainer.ir import Location, Role


def _table(text: str) -> dict[str, str]:
    return dict(line.strip().split(": ") for line in text.strip().splitlines())


OPERATOR_DESCRIPTIONS = _table("""
    DELETE: Delete
    FETCH: Fetch
    FILTER: Filter
    GRPBY: Group By
    HSJOIN: Hash Join
    INSERT: Insert
    IXAND: Index ANDing
    IXSCAN: Index Scan
    MSJOIN: Merge Scan Join
    NLJOIN: Nested Loop Join
    RETURN: Return Result
    RIDSCN: Row Identifier Scan
    SHIP: Ship
    SORT: Sort
    TBSCAN: Table Scan
    TEMP: Temporary Table Construction
    TQ: Table Queue
    UNION: Union
    UNIQUE: Unique
    UPDATE: Update
    ZZJOIN: Zigzag Join
""")

ARGUMENT_DESCRIPTIONS = _table("""
    AGGMODE: Aggregation Mode
    BLDLEVEL: Build level
    CPUCACHE: Per-thread CPU cache size
    CUR_COMM: Currently Committed
    DPESTFLG: Number of data partitions accessed are Estimated
    DPLSTPRT: List of data partitions accessed
    DPNUMPRT: Number of data partitions accessed
    DSTSEVER: Destination (ship to) server
    DUPLWARN: Duplicates Warning flag
    EARLYOUT: Early Out flag
    ENVVAR: Environment Variable
    EXECUTID: Executable ID
    FETCHMAX: Override for FETCH MAXPAGES
    GLOBLOCK: Global Lock intent
    GROUPBYC: Group By columns
    GROUPBYR: Group By requirement
    HEAPUSE: Maximum Statement Heap Usage
    INNERCOL: Inner Order Columns
    ISCANMAX: Override for ISCAN MAXPAGES
    JN INPUT: Join input leg
    JUMPSCAN: Jump Scan Plan
    KEYS: Key cardinality
    LCKAVOID: Lock Avoidance
    LISTENER: Listener Table Queue type
    MAX CARD: Maximum Cardinality
    MAX RIDS: Maximum RIDs per list prefetch request
    MAXPAGES: Maximum pages for prefetch
    NUMROWS: Estimated number of rows
    OUTERCOL: Outer Order columns
    OUTERJN: Outer Join type
    PARTCOLS: Table partitioning columns
    PLANID: Access plan identifier
    PREFETCH: Type of Prefetch
    PREPTIME: Statement prepare time
    RMTQTXT: Remote statement
    ROWLOCK: Row Lock intent
    ROWWIDTH: Estimated width of rows
    SCANDIR: Scan Direction
    SEMEVID: Semantic environment identifier
    SEMIJOIN: Semi-join flag
    SKIP_INS: Skip Inserted Rows
    SORTKEY: Sort Key column
    SPEED: Assumed speed of scan, in sharing structures
    SPILLED: Pages spilled to bufferpool or disk
    SRCSEVER: Source (ship from) server
    STMTHEAP: Statement heap size
    STMTID: Normalized statement identifier
    TABLOCK: Table Lock intent
    TBISOLVL: Table access Isolation Level
    TEMPSIZE: Temporary Table Page Size
    TENANTID: Compiled In Tenant ID
    TENANTNM: Compiled In Tenant Name
    THROTTLE: Scan may be throttled, for scan sharing
    TQDEGREE: Degree of Intra-Partition parallelism
    TQMERGE: Merging Table Queue flag
    TQORIGIN: Table Queue Origin type
    TQREAD: Table Queue Read type
    TQSEND: Table Queue Write type
    TQTYPE: Table queue type
    UNIQKEY: Unique Key columns
    UNIQUE: Uniqueness required flag
    UR_EXTRA: UR plus extra table lock and may upgrade to CS
    VISIBLE: May be included in scan sharing structures
    WRAPPING: Scan may start anywhere and wrap
""")

PREDICATE_HEADINGS = {
    Role.JOIN: "Predicate used in Join",
    Role.START_KEY: "Start Key Predicate",
    Role.STOP_KEY: "Stop Key Predicate",
    Role.FILTER: "Sargable Predicate",
}
# A stream's code, and the words under it. The code for one partition must be a number, which a plan does not keep.
PLACES = {
    Location.MANY: ("(MULT )", "Multiple Partitions"),
    Location.COORDINATOR: ("(COOR )", "Coordinator Partition"),
    Location.ONE: ("(    0)", "Single Partition (0 stands for its number)"),
}
# TQSEND by the queue's letter, and the whole of TQORIGIN by its start.
SEND_VALUES = {"D": "DIRECTED", "B": "BROADCAST", "S": "SCATTER"}
ORIGIN_VALUES = {
    "COLUMN-ORGANIZED": "COLUMN-ORGANIZED DATA",
    "ROW-ORGANIZED": "ROW-ORGANIZED DATA",
    "ASYNCHRONY": "ASYNCHRONY",
    "XML": "XML AGG TQ",
}
