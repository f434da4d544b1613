"""HP Neoview and Apache Trafodion."""

import re
from functools import lru_cache

from explainer.findings import Level
from explainer.plan import Group, JoinType, Kind, Operator, Route, Scheme
from explainer.semantics import (
    IN_STORAGE,
    OUTSIDE_STORAGE,
    UNKNOWN_OPERATOR,
    Dialect,
    Fault,
    Gives,
    Meets,
    Needs,
    Place,
    Semantics,
)

NAME_WIDTH = 20  # A summary table cuts names to this.

_EXCHANGE = Semantics(Kind.EXCHANGE, "exchange", gives=Gives.INTERLEAVED, runs_in=OUTSIDE_STORAGE)
_SCAN = Semantics(Kind.SCAN, "table scan", gives=Gives.KEYS_AT_BEST)
_INDEX_SCAN = _SCAN._replace(what="index scan")
_WRITE = Semantics(Kind.WRITE, "write")
_HASH_JOIN = Semantics(Kind.JOIN, "hash join", gives=Gives.NO_ORDER, meets=Meets.MATCHES, builds_hash_table=True)
_ORDERED_HASH_JOIN = _HASH_JOIN._replace(what="ordered hash join", gives=Gives.OUTER)
_MERGE_JOIN = Semantics(Kind.JOIN, "merge join", Needs.JOIN_GROUPS, Gives.OUTER, Meets.MATCHES)
_NESTED_JOIN = Semantics(Kind.JOIN, "nested join", gives=Gives.OUTER, repeats_inner=True)
_SORT_GROUP = Semantics(Kind.GROUP, "sorted group-by", Needs.GROUPS, Gives.INPUT, Meets.GROUPS)
_HASH_GROUP = Semantics(Kind.GROUP, "hash group-by", gives=Gives.NO_ORDER, meets=Meets.GROUPS, builds_hash_table=True)
_AGGREGATE = Semantics(Kind.GROUP, "aggregate", gives=Gives.ONE_ROW)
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
    "root": Semantics(Kind.ROOT, "result", Needs.KEYS, Gives.INPUT),
    "esp_exchange": _EXCHANGE._replace(route=Route.PROCESSES),
    "split_top": _EXCHANGE._replace(what="read of several partitions", route=Route.FAN_IN),
    "partition_access": Semantics(Kind.STORAGE_ACCESS, "DAM request", gives=Gives.INPUT, runs_in=OUTSIDE_STORAGE),
    "file_scan": _SCAN._replace(runs_in=IN_STORAGE),
    "index_scan": _INDEX_SCAN._replace(runs_in=IN_STORAGE),
    "file_scan_unique": _SCAN._replace(what="one-row lookup", gives=Gives.ONE_ROW, runs_in=IN_STORAGE),
    "index_scan_unique": _INDEX_SCAN._replace(gives=Gives.ONE_ROW, runs_in=IN_STORAGE),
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
    "tuple_flow": _NESTED_JOIN._replace(what="feed of a write"),
    "sort_groupby": _SORT_GROUP,
    "sort_groupby_rollup": Semantics(Kind.GROUP, "rollup", Needs.GROUPS),
    "hash_groupby": _HASH_GROUP,
    **{f"sort_partial_groupby_{stage}": _SORT_GROUP for stage in _STAGES},
    **{f"hash_partial_groupby_{stage}": _HASH_GROUP for stage in _STAGES},
    **{f"sort_partial_aggr_{stage}": _AGGREGATE for stage in _STAGES},
    **dict.fromkeys(("sort_scalar_aggr", "shortcut_scalar_aggr", "hbase_aggr", "orc_aggr"), _AGGREGATE),
    **dict.fromkeys(("merge_union", "ordered_union", "blocked_union", "unary_union"), _UNION),
    "sort": Semantics(Kind.SORT, "sort", gives=Gives.OWN_KEYS, runs_in=OUTSIDE_STORAGE),
    "sequence": Semantics(Kind.WINDOW, "window", Needs.KEYS, Gives.INPUT),
    "firstn": Semantics(Kind.ROW_BY_ROW, "row limit", gives=Gives.INPUT),
    "expr": Semantics(Kind.ROW_BY_ROW, "computation", gives=Gives.INPUT),
    "probe_cache": Semantics(Kind.ROW_BY_ROW, "probe cache", gives=Gives.INPUT),
    "transpose": Semantics(Kind.ROW_BY_ROW, "transposition"),
    "unpack": Semantics(Kind.ROW_BY_ROW, "unpacking"),
    "values": Semantics(Kind.VALUES, "constant row", gives=Gives.ONE_ROW),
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
    if name in OPERATORS or len(name) != NAME_WIDTH:
        return (name,)
    return tuple(known for known in OPERATORS if known.startswith(name)) or (name,)


@lru_cache(maxsize=1024)
def lookup(printed: str) -> Semantics:
    name = _full_names(printed)[0]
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
    if exchange := operator.exchange:
        if exchange.merges and exchange.many_senders is None:
            return semantics._replace(gives=Gives.KEYS_AT_BEST)
        if exchange.merges:
            needs = Needs.KEYS if exchange.many_senders else Needs.NOTHING
            return semantics._replace(needs=needs, gives=Gives.OWN_KEYS)
    if operator.group and not operator.group.final:
        gives = Gives.UNKNOWN if operator.group.scalar else semantics.gives
        return semantics._replace(meets=Meets.NONE, gives=gives)
    if operator.kind is Kind.WINDOW and not operator.keys:
        return semantics._replace(needs=Needs.NOTHING)
    return semantics


_WRONG_PLAN = (
    "prepare the statement again without any forced shape (control query shape cut), or run it serially "
    "(cqd ATTEMPT_ESP_PARALLELISM 'OFF') and report the plan"
)

REMEDIES = {
    "missing-merge": _WRONG_PLAN,
    "unordered-merge": _WRONG_PLAN,
    "merge-key-mismatch": _WRONG_PLAN,
    "unordered-input": _WRONG_PLAN,
    "process-count-mismatch": _WRONG_PLAN,
    "partitioning-mismatch": _WRONG_PLAN,
    "misplaced-operator": f"check whether the text was edited; if not, {_WRONG_PLAN}",
    "not-parallel": "check ATTEMPT_ESP_PARALLELISM, refresh statistics, and partition or salt the tables",
    "large-broadcast": "refresh statistics, so that both inputs can be hashed on the join columns",
    "repartitioned-twice": "one exchange would do; look for a forced shape",
    "serial-bottleneck": "find the step that needs one process, such as a window without PARTITION BY",
    "serial-source": "partition or salt the table",
    "work-in-master": "refresh statistics, so that the work moves into the ESPs",
    "esps-on-one-cpu": "check which CPUs are available to the query",
    "missing-statistics": "run UPDATE STATISTICS on the columns named; until then every estimate is doubtful",
    "database-warning": "look the number up in the messages guide",
    "doubtful-text": "explain the statement again and keep the whole output",
}

_PLAIN_FIELDS = """
    OPT DESCRIPTION REQUESTS_IN access_mode bottom_node_map buffer_size cache_size child_processes cpu_cost
    est_memory_per_cpu est_memory_per_instance est_memory_per_node fast_replydata_move fast_scan fragment_id
    fragment_type hbase_transaction idle_cost io_cost iud_type join_method join_type lock_mode max_card_est
    max_max_cardinality memory_quota msg_cost mv_rewrite object_type olt_opt_lean olt_optimization
    parallel_join_type parent_frag parent_processes plan_version probes record_length region_transaction dp2_xns
    rows_accessed scan_direction scan_type self_reference_update_protection self_referencing_update sort_type
    upd_action_on_error xn_access_mode
"""
_SQL_FIELDS = """
    aggregates begin_key child_partitioning_function end_key executor_predicates grouping_columns
    hash_join_predicates key_columns mdam_disjunct merge_join_predicate merged_order new_rec_expr order_by
    other_join_predicates parent_partitioning_function partitioning_expression required_order select_list sort_key
"""

NEOVIEW = Dialect(
    name="neoview",
    title="Neoview",
    lookup=lookup,
    refine=_refine,
    places={Place.MASTER: "master", Place.WORKERS: "ESP", Place.STORAGE: "DAM"},
    fuller_form="the listing (explain without options)",
    remedies=REMEDIES,
    levels=dict.fromkeys(Fault, Level.ERROR),
    blames_any_mixing=True,
    drops_sorts_of_one_row=False,
    rows_per_partition=False,
    unordered_columns=frozenset({"_SALT_"}),
    floors_missing_statistics=False,
    plain_fields=frozenset(_PLAIN_FIELDS.split()),
    sql_fields=frozenset(_SQL_FIELDS.split()),
)
