"""The keys of Neoview's fields, the codes that a summary table prints for them, and the executor's nodes."""

from typing import NamedTuple

from explainer.dialects.neoview import lookup
from explainer.ir import Kind, OnError, Option

OLDER_KEYS = {
    "top_partitioning_function": "parent_partitioning_function",
    "bottom_partitioning_function": "child_partitioning_function",
    "top_degree_parallelism": "parent_processes",
    "bottom_degree_parallelism": "child_processes",
}

# The keys that are long enough for a listing to cut them.
_LONG_KEYS = """
    PartialSort_FromChild child_partitioning_function est_memory_per_cpu est_memory_per_instance est_memory_per_node
    executor_predicates extract_producer fast_replydata_move grouping_columns hash_join_predicates hbase_transaction
    max_max_cardinality merge_join_predicate olt_optimization other_join_predicates parallel_join_type
    parent_partitioning_function parent_processes partitioning_expression region_transaction seamonster_exchange
    self_reference_update_protection self_referencing_update upd_action_on_error
"""
LONG_KEYS = frozenset(_LONG_KEYS.split()) | OLDER_KEYS.keys()


class OptionCode(NamedTuple):
    option: Option
    code: str
    key: str
    value: str
    hidden_by: Option | None = None  # A table prints that one's code in its place.


# In the order of a table's OPT column.
OPTION_CODES = (
    OptionCode(Option.LEAN_OLT, "ol", "olt_opt_lean", "used"),
    OptionCode(Option.OLT, "o", "olt_optimization", "used", hidden_by=Option.LEAN_OLT),
    OptionCode(Option.FAST_SCAN, "fs", "fast_scan", "used"),
    OptionCode(Option.FAST_REPLY, "fr", "fast_replydata_move", "used"),
    OptionCode(Option.MV_REWRITE, "w", "mv_rewrite", "used"),
    OptionCode(Option.UNIQUE_HASH, "u", "join_method", "unique-hash"),
    OptionCode(Option.SEAMONSTER, "sm", "seamonster_exchange", "yes"),
    OptionCode(Option.REGION_TRANSACTION, "r", "region_transaction", "enabled"),
    OptionCode(Option.HBASE_TRANSACTION, "h", "hbase_transaction", "used", hidden_by=Option.REGION_TRANSACTION),
)
# This one follows the root's mode, in the DESCRIPTION column.
DAM_TRANSACTION = OptionCode(Option.DAM_TRANSACTION, "d", "dp2_xns", "enabled")

# By the value of upd_action_on_error.
ERROR_ACTIONS = {
    "return": OnError.RETURN,
    "xn_rollback": OnError.ROLLBACK,
    "savepoint": OnError.SAVEPOINT,
    "partial_upd": OnError.PARTIAL_UPDATE,
}
ERROR_CODES = {OnError.RETURN: "r", OnError.ROLLBACK: "x", OnError.SAVEPOINT: "s", OnError.PARTIAL_UPDATE: "p"}


# Each with an operator that it runs. The executor has many more, which prove nothing about a plan.
_OPERATORS = {
    "EX_ROOT": "root",
    "EX_SPLIT_TOP": "esp_exchange",
    "EX_SEND_TOP": "esp_exchange",
    "EX_SEND_BOTTOM": "esp_exchange",
    "EX_SPLIT_BOTTOM": "esp_exchange",
    "EX_PARTN_ACCESS": "partition_access",
    "EX_HASHJ": "hybrid_hash_join",
    "EX_ONLJ": "nested_join",
    "EX_MJ": "merge_join",
    "EX_HASH_GRBY": "hash_groupby",
    "EX_SORT_GRBY": "sort_groupby",
    "EX_SORT": "sort",
    "EX_UNION": "merge_union",
}
_OTHER_NODE = "EX_OPERATOR"


def _method(operator: str) -> tuple[Kind, bool, bool]:
    semantics = lookup(operator)
    return semantics.kind, semantics.builds_hash_table, semantics.repeats_inner


def runs_operator(node: str, operator: str) -> bool | None:
    """None where either name is not known."""
    if node not in _OPERATORS or lookup(operator).kind is Kind.OTHER:
        return None
    return _method(_OPERATORS[node]) == _method(operator)


def node_name(operator: str) -> str:
    return next((node for node in _OPERATORS if runs_operator(node, operator)), _OTHER_NODE)
