"""The operators that one step stands for, with what its attributes say of them."""

import re
from itertools import takewhile

from explainer.dialects.db2 import JOIN_SYMBOLS, lookup
from explainer.dialects.db2 import expln as names
from explainer.dialects.vocabulary import UNKNOWN_OPERATOR
from explainer.ir import CatalogEntry, DataObject, Group, Index, Join, JoinType, Key, Keys, Scan, Sort
from explainer.read.db2.values import data_object
from explainer.read.db2expln.nodes import ExplnNode
from explainer.read.db2expln.steps import SectionStep, Verb
from explainer.read.figures import local_figure
from explainer.sql.expressions import Column

_QUALIFIED = re.compile(r'(?:("[^"]*"|[^.]*) ?\.)?(.*)')
_UNNAMED = re.compile(r"|Column \d+")
_PARTITIONED = ("Data-Partitioned Table", "Data Partitioned Table")
_NO_TABLE_LOCK = ("INTENT", "NONE", "REUSE")
_WORDS = re.compile(r"[A-Z][A-Za-z]+(?:[ -][A-Za-z]+){0,5}(?=$|[ :(])")


def named_object(name: str, label: str) -> DataObject:
    match = _QUALIFIED.match(name)
    assert match
    return data_object(match[1] or "", match[2], label)


def table_of(step: SectionStep) -> DataObject:
    label = "DP-TABLE" if step.says(*_PARTITIONED) else "CO-TABLE" if step.says("Column-organized") else "TABLE"
    return named_object(step.name, label)


def listed_keys(step: SectionStep | None) -> Keys:
    """None unless all have names, since a key that is left out would move the others up."""
    keys = [line for line in step.within() if line.verb is Verb.KEY] if step else []
    if any(_UNNAMED.fullmatch(key.name) for key in keys):
        return ()
    return tuple(Key(key.name, Column(key.name.strip('"'), ()), key.descending) for key in keys)


def reads_by_row_id(step: SectionStep) -> bool:
    return not step.first(Verb.INDEX_SCAN) and not step.first(Verb.RELATION_SCAN)


def table_access(step: SectionStep, row_ids: list[ExplnNode], catalog: dict[str, CatalogEntry]) -> ExplnNode:
    table, index = table_of(step), step.first(Verb.INDEX_SCAN)
    facts = Scan(
        reverse=any(line.text.endswith("= Reverse") for line in [*step.scope, *(index.scope if index else ())]),
        locks_table=_table_lock(step),
    )
    one_row = bool(step.says("Single Record"))
    if index:
        scan = _index_scan(step, index, facts, table, catalog)
        scan.one_row = one_row
        if step.says("Index-Only Access") or index.says("Index-Only Access"):
            scan.line, scan.step_id = step.line, step.operator_id
            return scan
        row_ids = [scan]
    elif reads_by_row_id(step) and not row_ids and not step.says("Fetch"):
        raise step.refusal("nothing says how this table is read")
    node = ExplnNode.of(names.TABLE_SCAN if step.first(Verb.RELATION_SCAN) else names.FETCH, step, *row_ids)
    node.objects, node.one_row = [table], one_row
    node.scan = facts._replace(reverse=None) if row_ids else facts
    return node


def _index_scan(
    step: SectionStep, index: SectionStep, facts: Scan, table: DataObject, catalog: dict[str, CatalogEntry]
) -> ExplnNode:
    item, columns = named_object(index.name, "INDEX"), listed_keys(index)
    catalog[str(item)] = CatalogEntry(item, index_facts=Index(table, columns))
    node = ExplnNode.of(names.INDEX_SCAN, index)
    node.objects, node.scan = [item], facts
    if count := step.first(Verb.KEY_COUNT) or index.first(Verb.KEY_COUNT):
        values = [line.text for line in count.within() if line.text[0].isdigit()]
        bound = {int(re.split(r"\D", text)[0]) for text in values if not text.endswith("[GAP Unconstrained]")}
        keyed = [key for place, key in enumerate(columns[: count.number], 1) if place in bound or not values]
        node.scan = facts._replace(
            whole=not count.number,
            keyed_columns=tuple(keyed) if columns or not count.number else None,
            skips_through_key=any(text.endswith("]") and "[GAP" in text for text in values),
            hides_predicates=count.number > 0,
        )
    return node


def _table_lock(step: SectionStep) -> str | None:
    intents = step.says("Lock Intents")
    table = intents.says("Table") if intents else None
    lock = " ".join(re.findall("[A-Z]+", table.text.upper())[1:]) if table else ""
    return lock if lock and not lock.startswith(_NO_TABLE_LOCK) else None


def sort(step: SectionStep, below: ExplnNode) -> ExplnNode:
    node = ExplnNode.of(names.SORT, step, below)
    rows, width = (_figure(step, label) for label in ("#Rows", "Row Width"))
    size = rows * width if rows and width else None
    node.sort = Sort(listed_keys(step), unique=bool(step.says("Duplicate Elimination")), bytes=size)
    return node


def _figure(step: SectionStep, label: str) -> float | None:
    return next((local_figure(line.text.split()[-1]).value for line in step.within() if label in line.text), None)


def group(step: SectionStep, below: ExplnNode) -> ExplnNode:
    words = step.head.lower().split()
    is_hashed, is_final = "hashed" in words, "partial" not in words and "intermediate" not in words
    aggregates = step.verb is Verb.AGGREGATION
    name = names.GROUP if aggregates else names.DISTINCT
    node = ExplnNode.of(f"p{name}" if is_hashed and not is_final else name, step, below)
    has_keys = bool(step.says("Group By"))
    node.group = Group(
        is_final, scalar=aggregates and bool(step.scope) and not has_keys, hashed=is_hashed, hides_keys=has_keys
    )
    return node


def join(step: SectionStep, before: ExplnNode, scope: ExplnNode) -> ExplnNode:
    name = next(name for words, name in names.JOINS.items() if words in step.head)
    type = names.JOIN_TYPES.get(step.head.split()[0], JoinType.INNER)
    early = step.says("Early Out")
    left, right = ("^" if early and f"Per {side} Row" in early.text else "" for side in ("Outer", "Inner"))
    opening, closing = JOIN_SYMBOLS[type]
    # A hash join builds its table first, from the inner side.
    inputs = (scope, before) if lookup(name).builds_hash_table else (before, scope)
    node = ExplnNode.of(f"{left}{opening}{name}{closing}{right}", step, *inputs)
    node.join = Join(type)
    return node


def unknown(step: SectionStep, inputs: list[ExplnNode]) -> ExplnNode:
    """It is named by its first words, which hold no value."""
    words = _WORDS.match(step.text)
    if not words:
        raise step.refusal("this line is not a db2expln step")
    plain = takewhile(lambda word: word not in ("ID", "Name"), re.split("[ -]", words[0]))
    first, *others = [*plain] or ["Unknown"]
    name = "_".join([first, *takewhile(lambda word: not word.isupper(), others)]).upper()
    return ExplnNode.of(name if lookup(name) is UNKNOWN_OPERATOR else f"{name}_STEP", step, *inputs)
