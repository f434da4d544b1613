"""HP Neoview and Apache Trafodion."""

import re
from functools import lru_cache
from importlib import import_module

from explainer.dialects.vocabulary import (
    IN_STORAGE,
    OUTSIDE_STORAGE,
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
from explainer.ir import Group, JoinType, Kind, Operator, Route, Scheme

NAME_WIDTH = 20  # A summary table cuts names to this.
_OPERATOR_WIDTH = 30  # And every other form an operator's.
INDEX_COPY_MARK = "@"

_EXCHANGE = Semantics(Kind.EXCHANGE, "exchange", output_order=OutputOrder.INTERLEAVED, runs_in=OUTSIDE_STORAGE)
_SCAN = Semantics(Kind.SCAN, "table scan", output_order=OutputOrder.KEYS_AT_BEST)
_INDEX_SCAN = _SCAN._replace(what="index scan", reads_index=True)
_WRITE = Semantics(Kind.WRITE, "write")
_HASH_JOIN = Semantics(
    Kind.JOIN,
    "hash join",
    output_order=OutputOrder.NO_ORDER,
    required_distribution=RequiredDistribution.MATCHES,
    builds_hash_table=True,
)
_ORDERED_HASH_JOIN = _HASH_JOIN._replace(what="ordered hash join", output_order=OutputOrder.OUTER)
_MERGE_JOIN = Semantics(
    Kind.JOIN, "merge join", RequiredOrder.JOIN_GROUPS, OutputOrder.OUTER, RequiredDistribution.MATCHES
)
_NESTED_JOIN = Semantics(
    Kind.JOIN,
    "nested join",
    output_order=OutputOrder.OUTER,
    required_distribution=RequiredDistribution.PROBES,
    repeats_inner=True,
)
_SORT_GROUP = Semantics(
    Kind.GROUP, "sorted group-by", RequiredOrder.GROUPS, OutputOrder.INPUT, RequiredDistribution.GROUPS
)
_HASH_GROUP = Semantics(
    Kind.GROUP,
    "hash group-by",
    output_order=OutputOrder.NO_ORDER,
    required_distribution=RequiredDistribution.GROUPS,
    builds_hash_table=True,
)
_AGGREGATE = Semantics(
    Kind.GROUP, "aggregate", output_order=OutputOrder.ONE_ROW, required_distribution=RequiredDistribution.ALL_ROWS
)
_ROLLUP = Semantics(
    Kind.GROUP,
    "rollup",
    RequiredOrder.GROUPS_IN_SEQUENCE,
    required_distribution=RequiredDistribution.ALL_ROWS,
    adds_subtotals=True,
)
_UNION = Semantics(Kind.UNION, "union")

_JOIN_METHODS = {
    "hybrid_hash": _HASH_JOIN,
    "ordered_hash": _ORDERED_HASH_JOIN,
    "merge": _MERGE_JOIN,
    "nested": _NESTED_JOIN,
}
_JOIN_NAMES = ("{}_join", "{}_semi_join", "{}_anti_semi_join", "left_{}_join")
_STAGES = ("root", "non_leaf", "leaf")

OPERATORS = {
    "root": Semantics(Kind.ROOT, "result", output_order=OutputOrder.INPUT),
    "esp_exchange": _EXCHANGE._replace(route=Route.PROCESSES),
    "split_top": _EXCHANGE._replace(what="read of several partitions", route=Route.FAN_IN),
    "partition_access": Semantics(
        Kind.STORAGE_ACCESS, "DAM request", output_order=OutputOrder.INPUT, runs_in=OUTSIDE_STORAGE
    ),
    "file_scan": _SCAN._replace(runs_in=IN_STORAGE),
    "index_scan": _INDEX_SCAN._replace(runs_in=IN_STORAGE),
    "file_scan_unique": _SCAN._replace(what="one-row lookup", output_order=OutputOrder.ONE_ROW, runs_in=IN_STORAGE),
    "index_scan_unique": _INDEX_SCAN._replace(output_order=OutputOrder.ONE_ROW, runs_in=IN_STORAGE),
    "trafodion_index_scan": _INDEX_SCAN,
    "insert": _WRITE._replace(runs_in=IN_STORAGE),
    **{
        f"{access}_{change}": _WRITE._replace(runs_in=IN_STORAGE)
        for access in ("subset", "cursor", "unique")
        for change in ("update", "delete", "merge")
    },
    **{name.format(method): join for method, join in _JOIN_METHODS.items() for name in _JOIN_NAMES},
    "full_hybrid_hash_join": _HASH_JOIN,
    "ordered_cross_product": _ORDERED_HASH_JOIN._replace(what="cross product", cross_product=True),
    "tuple_flow": _NESTED_JOIN._replace(what="feed of a write", required_distribution=RequiredDistribution.NONE),
    "sort_groupby": _SORT_GROUP,
    "sort_groupby_rollup": _ROLLUP,
    "hash_groupby": _HASH_GROUP,
    **{f"sort_partial_groupby_{stage}": _SORT_GROUP for stage in _STAGES},
    "sort_partial_groupby_root_rollup": _ROLLUP,
    **{f"hash_partial_groupby_{stage}": _HASH_GROUP for stage in _STAGES},
    **{f"sort_partial_aggr_{stage}": _AGGREGATE for stage in _STAGES},
    **dict.fromkeys(("sort_scalar_aggr", "shortcut_scalar_aggr", "hbase_aggr", "orc_aggr"), _AGGREGATE),
    **dict.fromkeys(("merge_union", "ordered_union", "blocked_union", "unary_union"), _UNION),
    "sort": Semantics(Kind.SORT, "sort", output_order=OutputOrder.OWN_KEYS, runs_in=OUTSIDE_STORAGE),
    "sequence": Semantics(Kind.WINDOW, "window", RequiredOrder.WINDOW, OutputOrder.INPUT, RequiredDistribution.GROUPS),
    "firstn": Semantics(Kind.ROW_BY_ROW, "row limit", output_order=OutputOrder.INPUT, limits_rows=True),
    "expr": Semantics(Kind.ROW_BY_ROW, "computation", output_order=OutputOrder.INPUT),
    "probe_cache": Semantics(Kind.ROW_BY_ROW, "probe cache", output_order=OutputOrder.INPUT),
    "transpose": Semantics(Kind.ROW_BY_ROW, "transposition"),
    "unpack": Semantics(Kind.ROW_BY_ROW, "unpacking"),
    "values": Semantics(Kind.VALUES, "constant row", output_order=OutputOrder.ONE_ROW),
    "tuplelist": Semantics(Kind.VALUES, "constant rows"),
}

# Scans and writes that need no DAM come in too many variants to list.
_FAMILIES = ((r"_scan$", _SCAN), (r"insert|upser|updat|delet|load|_merge$", _WRITE))

# By the tag that a summary table prints.
SCHEMES = {
    **dict.fromkeys(("hash", "hash1", "hash2", "hive"), Scheme.HASHED),
    **{f"h{version}-{skew}": Scheme.HASHED for version in "012" for skew in ("ud", "br")},
    "range": Scheme.RANGED,
    "round": Scheme.RANDOM,
    "rep-b": Scheme.BROADCAST,
    "rep-n": Scheme.REPLICATED,
}

MISSING_STATISTICS = frozenset({"6007", "6008", "6010", "6011"})


@lru_cache(maxsize=1024)
def _full_names(printed: str) -> tuple[str, ...]:
    """The known names that a printed one can stand for."""
    name = printed.lower()
    if name in OPERATORS or len(name) not in (NAME_WIDTH, _OPERATOR_WIDTH):
        return (name,)
    return tuple(known for known in OPERATORS if known.startswith(name)) or (name,)


@lru_cache(maxsize=1024)
def lookup(printed: str) -> Semantics:
    name, *others = _full_names(printed)
    if any(OPERATORS[other].adds_subtotals for other in others):
        return OPERATORS[name]._replace(may_add_subtotals=True)
    families = (semantics for pattern, semantics in _FAMILIES if re.search(pattern, name))
    return OPERATORS.get(name) or next(families, UNKNOWN_OPERATOR)


def join_type(printed: str) -> JoinType:
    name = _full_names(printed)[0]
    words = {"left_": JoinType.LEFT, "full_": JoinType.FULL, "_anti_": JoinType.ANTI, "_semi_": JoinType.SEMI}
    return next((type for word, type in words.items() if word in name), JoinType.INNER)


def group(printed: str) -> Group:
    names = _full_names(printed)
    final = None if len(names) > 1 else not names[0].endswith("leaf")
    return Group(final, scalar=names[0].count("_aggr") > 0, hashed=names[0].startswith("hash_"))


def _refine(operator: Operator, semantics: Semantics) -> Semantics:
    if (exchange := operator.exchange) and exchange.merges:
        if exchange.many_senders is None:
            return semantics._replace(output_order=OutputOrder.KEYS_AT_BEST)
        required = RequiredOrder.MERGE_KEYS if exchange.many_senders else RequiredOrder.NOTHING
        return semantics._replace(required_order=required, output_order=OutputOrder.OWN_KEYS)
    if operator.group and not operator.group.final:
        order = OutputOrder.UNKNOWN if operator.group.scalar else semantics.output_order
        return semantics._replace(required_distribution=RequiredDistribution.NONE, output_order=order)
    if operator.sort and operator.sort.presorted:
        return semantics._replace(required_order=RequiredOrder.PRESORTED)
    if operator.union and operator.union.merge_keys:
        return semantics._replace(required_order=RequiredOrder.UNION_KEYS, output_order=OutputOrder.OWN_KEYS)
    if (window := operator.window) and operator.described and not window.partition_by:
        required = semantics.required_order if window.order_by else RequiredOrder.NOTHING
        return semantics._replace(required_order=required, required_distribution=RequiredDistribution.ALL_ROWS)
    return semantics


_PLAIN_FIELDS = """
    OPT REQUESTS_IN access_mode buffer_size cache_size child_processes cpu_cost
    est_memory_per_cpu est_memory_per_instance est_memory_per_node fast_replydata_move fast_scan fragment_id
    fragment_type hbase_transaction idle_cost io_cost join_method join_type lock_mode max_card_est
    max_max_cardinality memory_quota msg_cost mv_rewrite object_type olt_opt_lean olt_optimization
    parallel_join_type parent_frag parent_processes plan_version probes record_length region_transaction dp2_xns
    rows_accessed scan_direction self_reference_update_protection self_referencing_update sort_type
    union_type upd_action_on_error xn_access_mode
"""
_SQL_FIELDS = """
    aggregates begin_key end_key executor_predicates grouping_columns hash_join_predicates key_columns mdam_disjunct
    merge_expr merge_join_predicate merged_order new_rec_expr order_by other_join_predicates PartialSort_FromChild
    partition_by partitioning_expression required_order select_list sort_key sort_order iud_type scan_type
"""
_KEY_FIELDS = "DESCRIPTION child_partitioning_function parent_partitioning_function"
_SIDE = r"[\d#*]{1,5}(?:\([a-z0-9-]{0,5}\)?)?"
_OWN_WORDS = """
    BOUNDARIES BR BROADCAST DISTRIBUTE EXACTLY GROUPED H0 H1 H2 HASH HASH1 HASH2 HIVE HORIZONTALLY INDEX LIMITED LOGPH
    LOGPHYS MDAM OLAP PA PAPA PARTITIONED REP REPARTITIONED REPLICATE ROBIN ROUND SCAN SKEWED SLICED SUBPARTITIONED
    SUBSET TIMES UD UNIFORMLY UNIQUE VIA WAYS
"""
_OWN_NAME = r"""(?x) _SALT_ | SYSKEY | _DIVISION_\d+_ | _sys_\w+ | randomNum | inverse | indexcol | ValueIdUnion
    | assign | Hash\w*Distrib | HashDistPartHash | scaledNumParts | trafodion_[a-z_]+
"""
_STATISTICS_WORDS = """
    a access accurate are as available be been best better can cardinality chosen column columns compilation contain
    could due estimate estimates for from generated histograms in incomplete is make may might more multi must not of
    operator optimizer path possible result sample should statistics table the this those to update used using was were
    will with
"""

NEOVIEW = Dialect(
    name="neoview",
    title="Neoview",
    lookup=lookup,
    refine=_refine,
    places={Place.MASTER: "master", Place.WORKERS: "ESP", Place.STORAGE: "DAM"},
    plain_name=str.lower,
    terms={OwnWord.STORAGE_ACCESS: "partition_access", OwnWord.FORCED_SORT: "forced_sort"},
    fuller_form="the listing (explain without options)",
    # A nested join hides what it pairs, and unfinished groups are a fault of their own here.
    levels=dict.fromkeys(
        set(Fault) - {Fault.KEYS_UNPAIRED, Fault.TOTAL_UNFINISHED, Fault.DUPLICATES_SPREAD}, Level.ERROR
    )
    | dict.fromkeys((Fault.KEYS_DIFFER, Fault.COPIES_COLLECTED, Fault.SORT_GATHERED_UNMERGED), Level.WARNING),
    partition_bound=re.compile("_sys_HostVar(Lo|Hi)"),
    salt_column="_SALT_",
    trivial_cost=1,
    spell=lambda fix: import_module(f"{__name__}.commands").spell(fix),
    script_head=("Save it as tune.sql, and run it in sqlci or trafci with: obey tune.sql;",),
    name_width=NAME_WIDTH,
    index_copy_mark=INDEX_COPY_MARK,
    groups_by_position=True,
    plain_fields=frozenset(_PLAIN_FIELDS.split()),
    sql_fields=frozenset(_SQL_FIELDS.split()),
    key_fields=frozenset(_KEY_FIELDS.split()),
    own_name=re.compile(_OWN_NAME),
    own_marks=rf"(^{_SIDE}(?::(?:{_SIDE})?)?(?: \(m?\)?)?$|^[rxsp]d?$| \([ms]?\)?$)",
    own_words=frozenset(_OWN_WORDS.split()),
    statistics_words=frozenset(_STATISTICS_WORDS.split()),
    words_before_counts=frozenset({"HASH2DISTRIB"}),
)
