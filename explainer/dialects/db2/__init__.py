"""IBM Db2 for Linux, UNIX and Windows."""

import re
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from explainer.dialects.vocabulary import (
    UNKNOWN_OPERATOR,
    Dialect,
    Fault,
    OutputOrder,
    OwnWord,
    Place,
    RequiredDistribution,
    RequiredOrder,
    Semantics,
)
from explainer.findings import Level
from explainer.ir import Group, JoinType, Kind, ObjectKind, Operator, Partitioning, Route, Scheme

_JOIN = Semantics(
    Kind.JOIN,
    "join",
    output_order=OutputOrder.OUTER,
    required_distribution=RequiredDistribution.MATCHES,
    least_inputs=2,
)

OPERATORS = {
    "RETURN": Semantics(Kind.ROOT, "result", output_order=OutputOrder.INPUT),
    "TQ": Semantics(Kind.EXCHANGE, "table queue", output_order=OutputOrder.INTERLEAVED, least_inputs=1),
    "TBSCAN": Semantics(Kind.SCAN, "table scan"),
    "IXSCAN": Semantics(Kind.SCAN, "index scan", output_order=OutputOrder.INDEX_KEYS, reads_index=True),
    "EISCAN": Semantics(Kind.SCAN, "index scan", reads_index=True),
    "XISCAN": Semantics(Kind.SCAN, "index scan", reads_index=True),
    "XSCAN": Semantics(Kind.VALUES, "XML scan"),
    "FETCH": Semantics(Kind.FETCH, "fetch by row id", output_order=OutputOrder.INPUT),
    "RIDSCN": Semantics(Kind.OTHER, "row id scan", reads_row_ids=True),
    "IXAND": Semantics(Kind.OTHER, "index intersection"),
    "XANDOR": Semantics(Kind.OTHER, "XML index combination"),
    "SHIP": Semantics(Kind.SHIP, "remote access"),
    "RPD": Semantics(Kind.SHIP, "remote request", reads_source=True),
    "GENROW": Semantics(Kind.VALUES, "row generator"),
    "TBFUNC": Semantics(Kind.VALUES, "table function"),
    "NLJOIN": _JOIN._replace(what="nested-loop join", repeats_inner=True),
    "MSJOIN": _JOIN._replace(what="merge join", required_order=RequiredOrder.JOIN_KEYS),
    "HSJOIN": _JOIN._replace(what="hash join", output_order=OutputOrder.NO_ORDER, builds_hash_table=True),
    "ZZJOIN": Semantics(Kind.JOIN, "zigzag join", least_inputs=2),
    "UNION": Semantics(Kind.UNION, "union"),
    "GRPBY": Semantics(Kind.GROUP, "group-by", RequiredOrder.GROUPS, OutputOrder.INPUT, RequiredDistribution.GROUPS),
    "UNIQUE": Semantics(Kind.GROUP, "duplicate removal", RequiredOrder.GROUPS, OutputOrder.INPUT),
    "SORT": Semantics(Kind.SORT, "sort", output_order=OutputOrder.OWN_KEYS, least_inputs=1),
    "TEMP": Semantics(Kind.TEMP, "temporary table", output_order=OutputOrder.INPUT),
    "FILTER": Semantics(Kind.ROW_BY_ROW, "filter", output_order=OutputOrder.INPUT),
    "INSERT": Semantics(Kind.WRITE, "insert"),
    "UPDATE": Semantics(Kind.WRITE, "update"),
    "DELETE": Semantics(Kind.WRITE, "delete", deletes=True),
    "REBAL": Semantics(Kind.OTHER, "rebalancing"),
    "CMPEXP": Semantics(Kind.OTHER, "computation"),
    "PIPE": Semantics(Kind.OTHER, "pipe"),
    "MGSTREAM": Semantics(Kind.OTHER, "stream merge"),
}


class Queue(NamedTuple):
    route: Route
    partitioning: Partitioning = Partitioning()
    output_order: OutputOrder = OutputOrder.INTERLEAVED


# By the letters before TQ, without the M that marks a merge.
QUEUES = {
    "D": Queue(Route.PROCESSES, Partitioning(Scheme.HASHED, "directed")),
    "B": Queue(Route.PROCESSES, Partitioning(Scheme.BROADCAST, "broadcast")),
    "S": Queue(Route.PROCESSES, Partitioning(Scheme.RANDOM, "scatter")),
    "L": Queue(Route.AGENTS),
    "C": Queue(Route.FROM_COLUMNS, output_order=OutputOrder.INPUT),
    "RC": Queue(Route.TO_COLUMNS, output_order=OutputOrder.INPUT),
    "A": Queue(Route.LOCAL, output_order=OutputOrder.INPUT),
    "X": Queue(Route.ROUND_TRIP, output_order=OutputOrder.UNKNOWN),
}
_UNKNOWN_QUEUE = Queue(Route.UNKNOWN, output_order=OutputOrder.UNKNOWN)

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
    "VECIDX": ObjectKind.VECTOR_INDEX,
    "NICKNM": ObjectKind.NICKNAME,
}

MISSING_STATISTICS = frozenset({"EXP0020W", "EXP0021W", "EXP0022W", "EXP0045W"})
# These say that an MQT was looked for, considered or used.
NOTHING_AMISS = frozenset({"EXP0080W", "EXP0147W", "EXP0148W", "EXP0149W"})


class PrintedName(NamedTuple):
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
def split_name(printed: str) -> PrintedName:
    match = re.fullmatch(r"([a-z]?[A-Z]{0,4})(TQ)(\W*)", printed) or re.fullmatch(
        r"([<>^a-z]*)([A-Z][A-Z0-9_]*)([<>^x*]*)", printed
    )
    return PrintedName(*match.groups()) if match else PrintedName("", printed, "")


@lru_cache(maxsize=1024)
def lookup(printed: str) -> Semantics:
    name = split_name(printed)
    semantics = OPERATORS.get(name.base, UNKNOWN_OPERATOR)
    if semantics.kind is Kind.EXCHANGE:
        route, partitioning, order = name.queue
        return semantics._replace(output_order=order, route=route, broadcasts=partitioning.scheme is Scheme.BROADCAST)
    return semantics


def _refine(operator: Operator, semantics: Semantics) -> Semantics:
    name = split_name(operator.name)
    if operator.merges:
        return semantics._replace(required_order=RequiredOrder.MERGE_KEYS, output_order=OutputOrder.OWN_KEYS)
    if name.base == "TBSCAN" and operator.inputs:
        source = operator.inputs[0].source
        if isinstance(source, int):
            return semantics._replace(what="scan of an interim result", output_order=OutputOrder.INPUT)
        if source.kind in (ObjectKind.TABLE, ObjectKind.COLUMN_TABLE):
            return semantics._replace(output_order=OutputOrder.NO_ORDER, reads_whole_table=True)
    if semantics.reads_index and any(item.kind is ObjectKind.VECTOR_INDEX for item in operator.objects):
        return semantics._replace(output_order=OutputOrder.UNKNOWN)
    if name.base == "MSJOIN" and "<" in name.after:
        return semantics._replace(output_order=OutputOrder.UNKNOWN)
    return _refine_group(operator.group, name, semantics) if operator.group else semantics


def _refine_group(group: Group, name: PrintedName, semantics: Semantics) -> Semantics:
    if name.base == "GRPBY" and group.final is not False and not group.scalar:
        semantics = semantics._replace(may_add_subtotals=True)
    if not group.final:
        semantics = semantics._replace(required_distribution=RequiredDistribution.NONE)
    elif group.scalar:
        semantics = semantics._replace(required_distribution=RequiredDistribution.ALL_ROWS)
    if group.scalar:
        order = OutputOrder.UNKNOWN if group.final is False else OutputOrder.ONE_ROW
    elif group.hashed:
        order = OutputOrder.UNKNOWN
    elif group.final and group.hides_keys:
        return semantics._replace(output_order=OutputOrder.INPUT_IF_ORDERED)
    elif not group.final or not group.keys:
        order = OutputOrder.INPUT_IF_ORDERED if name.base == "GRPBY" else OutputOrder.INPUT
    else:
        return semantics
    return semantics._replace(required_order=RequiredOrder.NOTHING, output_order=order)


_PLAIN_FIELDS = """
    AGGMODE BLDLEVEL CPUCACHE DPESTFLG DPNUMPRT EARLYOUT GLOBLOCK GROUPBYN HEAPUSE KEYS MAXPAGES NUMROWS ONEFETCH
    OUTERJN PREFETCH PREPTIME ROWLOCK ROWWIDTH SCANDIR SPEED SPILLED SRCHLSIZ STMTHEAP TABLOCK TBISOLVL TEMPSIZE
    TQDEGREE TQORIGIN TQREAD TQSEND TQTYPE TRUNCSRT UNIQUE VOLATILE
"""
_STATISTICS_WORDS = """
    a and been can cardinality changed collected column columns command could estimates fabricated filtering for had has
    have in index it last lead may named no not of on poor predicate result run runstats significantly since size
    statistics suboptimal table the this time to was
"""
_NOTABLE_FIELDS = """
    AGGMODE DPESTFLG DPLSTPRT DPNUMPRT EARLYOUT JUMPSCAN NUMROWS OPROFERR OPT_PROF OUTERJN PREFETCH REOPT ROWWIDTH
    SCANDIR SPILLED SQLCA STMTPROF TQDEGREE TQMERGE TQSEND UNIQUE
"""
_COSTS = ("Total", "CPU", "I/O", "Re-Total", "Re-CPU", "Re-I/O", "First Row")

DB2 = Dialect(
    name="db2",
    title="Db2",
    lookup=lookup,
    refine=_refine,
    places={Place.MASTER: "coordinator", Place.WORKERS: "partition", Place.AGENTS: "agent"},
    plain_name=str,
    bare_name=lambda printed: split_name(printed).base,
    terms={
        OwnWord.CROSSING_EXCHANGE: "DTQ, BTQ or STQ",
        OwnWord.REMOTE_ACCESS: "SHIP or RPD",
        OwnWord.COLUMN_QUEUE: "CTQ",
    },
    fuller_form="the whole report with its Plan Details (db2exfmt without -g O)",
    # No real partitioned report was at hand to confirm more than a stream's place, hence the warnings.
    levels={
        Fault.PLACES_DIFFER: Level.ERROR,
        Fault.RESULT_NOT_GATHERED: Level.ERROR,
        Fault.KEPT_SIDE_COPIED: Level.WARNING,
        Fault.COPIES_COLLECTED: Level.WARNING,
        Fault.RANDOM_INPUT: Level.WARNING,
        Fault.FUNCTIONS_DIFFER: Level.WARNING,
        Fault.KEYS_DIFFER: Level.WARNING,
        Fault.KEYS_UNPAIRED: Level.WARNING,
        Fault.TOTAL_UNFINISHED: Level.WARNING,
        Fault.DUPLICATES_SPREAD: Level.WARNING,
        Fault.ROWS_SPREAD: Level.WARNING,
    },
    blames_any_mixing=False,
    drops_sorts_of_one_row=True,
    rows_per_partition=True,
    writes_without_gather=True,
    costs_add_up=True,
    row_count_marker="$INTERNAL_FUNC$",
    costs_without_statistics=True,
    master_without_workers="main agent",
    notable_fields=frozenset(_NOTABLE_FIELDS.split()) | {"MAX CARD"},
    draws_graph=True,
    numbered_alias=re.compile(r"Q(\d{1,9})"),
    computed_column=re.compile(r"\$C\d+"),
    plain_fields=frozenset(_PLAIN_FIELDS.split())
    | {"JN INPUT", "MAX CARD", "MAX RIDS", "Estimated Bufferpool Buffers"}
    | {f"Cumulative {cost} Cost" for cost in _COSTS},
    sql_fields=frozenset({"RMTQTXT"}),
    key_fields=frozenset(
        {"SORTKEY", "GROUPBYR", "UNIQKEY", "PARTCOLS", "OUTERCOL", "INNERCOL", "SRCSEVER", "DSTSEVER"}
    ),
    own_name=re.compile(r"\$[A-Z]+\$|\$C\d+|GENROW"),
    own_marks=r"(\([AD]\)(?= |$))",
    own_words=frozenset({"NONE"}),
    statistics_words=frozenset(_STATISTICS_WORDS.split()),
    harmless_diagnostics=NOTHING_AMISS,
    cost_unit="timerons",
    trivial_cost=1000,
    spell=lambda fix: import_module(f"{__name__}.commands").spell(fix),
    has_replicas=True,
    script_head=(
        "Save it as tune.sql, and run it with: db2 connect to YOURDB && db2 -tvf tune.sql",
        "Over JDBC, send each line that is marked as a CLP command as CALL SYSPROC.ADMIN_CMD('...'), "
        "and each BEGIN ... END as one statement.",
        "RUNSTATS cannot be undone. To be able to go back, first save the statistics with db2look -d YOURDB -m.",
        "Static SQL benefits only after its packages are rebound.",
    ),
    in_script=lambda fix, command: import_module(f"{__name__}.commands").in_script(fix, command),
    generated_name=re.compile(r"(?:SQL|SYN)\d{12,}"),
)
