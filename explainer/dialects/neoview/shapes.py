"""What CONTROL QUERY SHAPE calls each operator."""

import re
from typing import NamedTuple

from explainer.ir import Kind, Operator


class ShapeKeyword(NamedTuple):
    word: str
    inputs: int


ANY_SUBTREE = "anything"

# By the start of the name, which a summary table cuts. The first that fits counts.
_KEYWORDS = {
    r"(left_|full_)?hybrid_hash_": ShapeKeyword("hybrid_hash_join", 2),
    r"(left_)?ordered_hash_": ShapeKeyword("ordered_hash_join", 2),
    r"ordered_cross_": ShapeKeyword("hash_join", 2),  # Hybrid or ordered inside: no explain tells.
    r"(left_)?merge_(join|semi|anti)": ShapeKeyword("merge_join", 2),
    r"(left_)?nested_|tuple_flow": ShapeKeyword("nested_join", 2),
    r"\w+_union$": ShapeKeyword("union", 2),
    r"sort_(groupby|partial|scalar)": ShapeKeyword("sort_groupby", 1),
    r"hash_(groupby|partial)": ShapeKeyword("hash_groupby", 1),
    r"shortcut_": ShapeKeyword("shortcut_groupby", 1),
    r"split_top$": ShapeKeyword("split_top_pa", 1),
    r"values$": ShapeKeyword("tuple", 0),
    **{
        f"{word}$": ShapeKeyword(word, 1)
        for word in (
            *("esp_exchange", "partition_access", "sort", "expr", "sequence", "transpose"),
            *("pack", "unpack", "sample", "hive_insert", "fast_extract"),
        )
    },
}
_SCANNED_TABLE = re.compile(r'of table\s+((?:"[^"]*"|[^\s()"])+)')
_PARALLEL_JOINS = {"1": "type1", "2": "type2"}


def node(operator: Operator) -> ShapeKeyword | None:
    """None for a scan, and for an operator that a shape has no word for."""
    name = operator.name.lower()
    if name == "tmudf":
        return ShapeKeyword(name, len(operator.input_ids))
    return next((node for start, node in _KEYWORDS.items() if re.match(start, name)), None)


def leaves_no_trace(operator: Operator) -> bool:
    """Of an operator without a word: whether its input takes its place."""
    return len(operator.input_ids) == 1 and operator.kind not in (Kind.WRITE, Kind.JOIN, Kind.UNION)


def stated_parallelism(join: Operator) -> str | None:
    stated = (field.value[:1] for field in join.fields if field.name == "parallel_join_type")
    return _PARALLEL_JOINS.get(next(stated, ""))


def scanned_table(scan: Operator) -> str | None:
    """With its catalog and schema, which the scan's heading can lack."""
    matches = (_SCANNED_TABLE.search(field.value) for field in scan.fields if field.name == "scan_type")
    return next((match[1] for match in matches if match), None)
