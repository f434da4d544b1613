"""IBM Db2 for Linux, UNIX and Windows."""

import re
from functools import lru_cache
from typing import NamedTuple

from explainer.findings import Level
from explainer.plan import JoinType, Kind, ObjectKind, Operator, Partitioning, Route, Scheme
from explainer.semantics import UNKNOWN_OPERATOR, Dialect, Fault, Gives, Meets, Needs, Place, Semantics

_JOIN = Semantics(Kind.JOIN, "join", gives=Gives.OUTER, meets=Meets.MATCHES, least_inputs=2)

OPERATORS = {
    "RETURN": Semantics(Kind.ROOT, "result", Needs.KEYS, Gives.INPUT),
    "TQ": Semantics(Kind.EXCHANGE, "table queue", gives=Gives.INTERLEAVED, least_inputs=1),
    "TBSCAN": Semantics(Kind.SCAN, "table scan"),
    "IXSCAN": Semantics(Kind.SCAN, "index scan", gives=Gives.OWN_KEYS),
    "EISCAN": Semantics(Kind.SCAN, "index scan"),
    "XISCAN": Semantics(Kind.SCAN, "index scan"),
    "XSCAN": Semantics(Kind.VALUES, "XML scan"),
    "FETCH": Semantics(Kind.FETCH, "fetch by row id", gives=Gives.INPUT),
    "RIDSCN": Semantics(Kind.OTHER, "row id scan"),
    "IXAND": Semantics(Kind.OTHER, "index intersection"),
    "XANDOR": Semantics(Kind.OTHER, "XML index combination"),
    "SHIP": Semantics(Kind.SHIP, "remote access"),
    "RPD": Semantics(Kind.SHIP, "remote request"),
    "GENROW": Semantics(Kind.VALUES, "row generator"),
    "TBFUNC": Semantics(Kind.VALUES, "table function"),
    "NLJOIN": _JOIN._replace(what="nested-loop join", repeats_inner=True),
    "MSJOIN": _JOIN._replace(what="merge join", needs=Needs.JOIN_KEYS),
    "HSJOIN": _JOIN._replace(what="hash join", gives=Gives.NO_ORDER, builds_hash_table=True),
    "ZZJOIN": Semantics(Kind.JOIN, "zigzag join", least_inputs=2),
    "UNION": Semantics(Kind.UNION, "union"),
    "GRPBY": Semantics(Kind.GROUP, "group-by", Needs.GROUPS, Gives.INPUT, Meets.GROUPS),
    "UNIQUE": Semantics(Kind.GROUP, "duplicate removal", Needs.GROUPS, Gives.INPUT),
    "SORT": Semantics(Kind.SORT, "sort", gives=Gives.OWN_KEYS, least_inputs=1),
    "TEMP": Semantics(Kind.TEMP, "temporary table", gives=Gives.INPUT),
    "FILTER": Semantics(Kind.ROW_BY_ROW, "filter", gives=Gives.INPUT),
    "INSERT": Semantics(Kind.WRITE, "insert"),
    "UPDATE": Semantics(Kind.WRITE, "update"),
    "DELETE": Semantics(Kind.WRITE, "delete"),
    "REBAL": Semantics(Kind.OTHER, "rebalancing"),
    "CMPEXP": Semantics(Kind.OTHER, "computation"),
    "PIPE": Semantics(Kind.OTHER, "pipe"),
    "MGSTREAM": Semantics(Kind.OTHER, "stream merge"),
}


class Queue(NamedTuple):
    route: Route
    partitioning: Partitioning = Partitioning()
    gives: Gives = Gives.INTERLEAVED


# By the letters before TQ, without the M that marks a merge.
QUEUES = {
    "D": Queue(Route.PROCESSES, Partitioning(Scheme.HASHED, "directed")),
    "B": Queue(Route.PROCESSES, Partitioning(Scheme.BROADCAST, "broadcast")),
    "S": Queue(Route.PROCESSES, Partitioning(Scheme.RANDOM, "scatter")),
    "L": Queue(Route.AGENTS),
    "C": Queue(Route.FROM_COLUMNS, gives=Gives.INPUT),
    "RC": Queue(Route.TO_COLUMNS, gives=Gives.INPUT),
    "A": Queue(Route.LOCAL, gives=Gives.INPUT),
    "X": Queue(Route.LOCAL, gives=Gives.UNKNOWN),
}
_UNKNOWN_QUEUE = Queue(Route.UNKNOWN, gives=Gives.UNKNOWN)

# The symbols before and after a join's name.
JOIN_SYMBOLS = {
    JoinType.FULL: (">", "<"),
    JoinType.LEFT: (">", ""),
    JoinType.RIGHT: ("", "<"),
    JoinType.ANTI: ("x", ""),
    JoinType.RIGHT_ANTI: ("", "x"),
    JoinType.INNER: ("", ""),
}

OBJECT_KINDS = {
    "TABLE": ObjectKind.TABLE,
    "DP-TABLE": ObjectKind.TABLE,
    "CO-TABLE": ObjectKind.COLUMN_TABLE,
    "INDEX": ObjectKind.INDEX,
    "DP-INDEX": ObjectKind.INDEX,
    "VECIDX": ObjectKind.INDEX,
    "NICKNM": ObjectKind.NICKNAME,
}

MISSING_STATISTICS = frozenset({"EXP0020W", "EXP0021W", "EXP0022W"})


class Name(NamedTuple):
    """A printed name, taken apart: `^HSJOIN<` or `MDTQ*`."""

    before: str
    base: str
    after: str

    @property
    def merges(self) -> bool:
        return "M" in self.before

    @property
    def queue_letters(self) -> str:
        return "".join(filter(str.isupper, self.before.replace("M", "")))

    @property
    def queue(self) -> Queue:
        return QUEUES.get(self.queue_letters, _UNKNOWN_QUEUE)

    @property
    def join_type(self) -> JoinType:
        return next(type for type, (left, right) in JOIN_SYMBOLS.items() if left in self.before and right in self.after)


@lru_cache(maxsize=1024)
def split_name(printed: str) -> Name:
    match = re.fullmatch(r"([a-z]?[A-Z]{0,4})(TQ)(\W*)", printed) or re.fullmatch(
        r"([<>^a-z]*)([A-Z][A-Z0-9_]*)([<>^x*]*)", printed
    )
    return Name(*match.groups()) if match else Name("", printed, "")


@lru_cache(maxsize=1024)
def lookup(printed: str) -> Semantics:
    name = split_name(printed)
    semantics = OPERATORS.get(name.base, UNKNOWN_OPERATOR)
    if semantics.kind is Kind.EXCHANGE:
        route, dealt, gives = name.queue
        return semantics._replace(gives=gives, route=route, broadcasts=dealt.scheme is Scheme.BROADCAST)
    return semantics


def _refine(operator: Operator, semantics: Semantics) -> Semantics:
    name = split_name(operator.name)
    if operator.merges:
        return semantics._replace(needs=Needs.KEYS, gives=Gives.OWN_KEYS)
    if name.base == "TBSCAN" and operator.inputs:
        source = operator.inputs[0].source
        if isinstance(source, int):
            return semantics._replace(what="scan of an interim result", gives=Gives.INPUT)
        if source.kind in (ObjectKind.TABLE, ObjectKind.COLUMN_TABLE):
            return semantics._replace(gives=Gives.NO_ORDER)
    if name.base == "MSJOIN" and "<" in name.after:
        return semantics._replace(gives=Gives.UNKNOWN)
    if group := operator.group:
        meets = semantics.meets if group.final and not group.scalar else Meets.NONE
        unchecked = semantics._replace(needs=Needs.NOTHING, meets=meets)
        if group.scalar:
            return unchecked._replace(gives=Gives.UNKNOWN if group.final is False else Gives.ONE_ROW)
        if group.hashed:
            return unchecked._replace(gives=Gives.UNKNOWN)
        if not group.final or not operator.keys:
            return unchecked._replace(gives=Gives.INPUT_IF_ORDERED if name.base == "GRPBY" else Gives.INPUT)
    return semantics


_WRONG_PLAN = (
    "make sure that the file is whole and unedited; if it is, compare the query's result with a run at "
    "another optimization level or CURRENT DEGREE, and take the file to IBM support"
)

REMEDIES = {
    "ship-without-tq": "check that the database is partitioned and that parallel fetching is enabled for this "
    "nickname, refresh its statistics and explain again; for a small nickname a serial fetch is fine",
    "missing-merge": f"the queue should be a merging one (MDTQ) or have a SORT above it; {_WRONG_PLAN}",
    "unordered-merge": _WRONG_PLAN,
    "merge-key-mismatch": _WRONG_PLAN,
    "unordered-input": _WRONG_PLAN,
    "partitioning-mismatch": f"a table queue should bring these rows together; {_WRONG_PLAN}",
    "misplaced-operator": "this mostly means an edited or badly pasted file: run db2exfmt again",
    "not-parallel": "check the tables' partition groups, INTRA_PARALLEL and CURRENT DEGREE, and refresh statistics",
    "large-broadcast": "replicate the table (a replicated materialized query table), or distribute both sides "
    "on the join key",
    "large-repartition": "if the query is frequent, distribute the table on these columns, in the other "
    "table's partition group",
    "coordinator-bottleneck": "filter or aggregate before the gather",
    "large-serial-fetch": "enable parallel fetching for the nickname, or let more predicates run remotely",
    "estimate-off": "run RUNSTATS with distribution and column-group statistics; an actual count far too low "
    "can also mean that the client stopped fetching",
    "spill": "raise the sort heap, select fewer columns, or add an index that gives the order",
    "cartesian-join": "look for a forgotten join condition",
    "early-ctq": "look for a row-organized table or an expression that the column engine does not support",
    "missing-statistics": "run RUNSTATS on the objects named; until then every estimate is doubtful",
    "database-warning": "look the code up in Db2's message reference",
    "doubtful-text": "run db2exfmt again and keep its whole output",
}

_PLAIN_FIELDS = """
    AGGMODE BLDLEVEL CPUCACHE DPNUMPRT DSTSEVER EARLYOUT GLOBLOCK GROUPBYN HEAPUSE KEYS MAXPAGES NUMROWS OUTERJN
    PREFETCH PREPTIME ROWLOCK ROWWIDTH SCANDIR SPEED SPILLED SRCSEVER STMTHEAP TABLOCK TBISOLVL TEMPSIZE
    TQDEGREE TQORIGIN TQREAD TQSEND TQTYPE UNIQUE
"""
_COSTS = ("Total", "CPU", "I/O", "Re-Total", "Re-CPU", "Re-I/O", "First Row")

DB2 = Dialect(
    name="db2",
    title="Db2",
    lookup=lookup,
    refine=_refine,
    places={Place.MASTER: "coordinator", Place.WORKERS: "partition", Place.AGENTS: "agent"},
    fuller_form="the whole report with its Plan Details (db2exfmt without -g O)",
    remedies=REMEDIES,
    levels={
        Fault.KEYS_END_EARLY: Level.WARNING,  # A unique key could explain it.
        Fault.KEPT_SIDE_COPIED: Level.WARNING,
        Fault.FUNCTIONS_DIFFER: Level.WARNING,
    },
    blames_any_mixing=False,
    drops_sorts_of_one_row=True,
    rows_per_partition=True,
    unordered_columns=frozenset(),
    floors_missing_statistics=True,
    plain_fields=frozenset(_PLAIN_FIELDS.split())
    | {"JN INPUT", "MAX CARD", "MAX RIDS", "Estimated Bufferpool Buffers"}
    | {f"Cumulative {cost} Cost" for cost in _COSTS},
    sql_fields=frozenset({"RMTQTXT", "SORTKEY", "GROUPBYR", "UNIQKEY", "PARTCOLS", "OUTERCOL", "INNERCOL"}),
)
