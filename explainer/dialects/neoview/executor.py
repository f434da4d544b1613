"""The executor's nodes, as run-time statistics name them."""

from explainer.dialects.neoview import lookup
from explainer.ir import Kind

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
