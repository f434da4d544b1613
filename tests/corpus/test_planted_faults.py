"""One fault at a time, planted in memory in every real plan that can hold it."""

import re
from collections import Counter

import pytest

import explainer
from explainer.read import read


@pytest.fixture(scope="module")
def plans(corpus):
    """By form: each sound plan with the lines of its file."""
    found = {}
    for path in sorted([*corpus.glob("db2/*"), *corpus.glob("neoview/*")]):
        lines = path.read_bytes().decode("utf-8", "replace").split("\n")
        for plan in read(path.read_bytes()).plans:
            if all(finding.level == "note" for finding in explainer.check(plan)):
                found.setdefault(plan.form, []).append((lines, plan))
    return found


def rules_broken(text):
    return frozenset(finding.rule for finding in explainer.check(explainer.parse(text)[0]) if finding.level != "note")


def assert_caught(texts, rule, planted):
    assert Counter(map(rules_broken, texts)) == {frozenset([rule]): planted}


def named(plan, pattern):
    return [op for op in plan.operators.values() if re.fullmatch(pattern, op.name, re.IGNORECASE)]


def below(plan, op, side=0):
    return plan.operators[op.input_ids[side]]


# ---- Neoview summary tables

# An intact mark elsewhere in the input shows that the printer marks merges.
MARKED = """
>>explain options 'f' select * from t order by a;
LC   RC   OP   OPERATOR              OPT       DESCRIPTION           CARD
2    .    3    root                                                  1.00E+003
1    .    2    esp_exchange                    1:8(hash2) (m)        1.00E+003
.    .    1    trafodion_scan                  T                     1.00E+003
"""
EXCHANGES = "esp_exchange|split_top"


def _rewrite(row, start, text):
    return row[:start] + text.ljust(20) + row[start + 20 :]


def _merges_of_many(plan, rows):
    for op in named(plan, EXCHANGES):
        sides = re.match(r"(\d+)\S*:(\d+)\S* \(", rows[op.id][47:67])
        if sides and int(sides[2]) > 1:
            yield op, int(sides[1])


def _mark_taken_off(plan, rows):
    for op, consumers in _merges_of_many(plan, rows):
        if consumers == 1:
            yield {**rows, op.id: rows[op.id].replace("(m)", "   ")}


def _sort_made_a_hash_groupby(plan, rows):
    if any("-ud" in row for row in rows.values()):
        return  # A group-by over scattered values would be a second fault.
    for op, _ in _merges_of_many(plan, rows):
        if (sort := below(plan, op)).name == "sort":
            yield {**rows, sort.id: _rewrite(rows[sort.id], 15, "hash_groupby")}


def _consumer_count_changed(plan, rows):
    for op in named(plan, EXCHANGES):
        if sides := re.fullmatch(r"(\d+)(.*)", rows[op.id][47:67].rstrip()):
            yield {**rows, op.id: _rewrite(rows[op.id], 47, f"{int(sides[1]) + 1}{sides[2]}")}


def _partition_access_removed(plan, rows):
    for reader in plan.operators.values():
        for side, id in enumerate(reader.input_ids):
            access = plan.operators[id]
            if access.name == "partition_access" and (scan := below(plan, access)).name == "file_scan":
                row = rows[reader.id]
                relinked = {**rows, reader.id: f"{row[: 5 * side]}{scan.id:<5}{row[5 * side + 5 :]}"}
                yield {other: text for other, text in relinked.items() if other != id}


@pytest.mark.parametrize(
    ("plant", "rule", "planted"),
    [
        (_mark_taken_off, "missing-merge", 42),
        (_sort_made_a_hash_groupby, "unordered-merge", 28),
        (_consumer_count_changed, "process-count-mismatch", 647),
        (_partition_access_removed, "misplaced-operator", 281),
    ],
)
def test_faults_in_summary_tables_are_caught_by_the_right_rule_alone(plans, plant, rule, planted):
    texts = []
    for lines, plan in plans["table"]:
        command = f">>explain options 'f' {plan.statement}\n;".replace("\n", "\n+>") if plan.statement else ""
        intact = {op.id: lines[op.line - 1] for op in plan.operators.values()}
        marked = MARKED if any(" (m" in intact[op.id] for op in named(plan, EXCHANGES)) else ""
        texts += ["\n".join([command, MARKED.splitlines()[2], *rows.values(), marked]) for rows in plant(plan, intact)]
    assert_caught(texts, rule, planted)


# ---- Neoview listings


def _blocks(lines, plan):
    """The text of each operator."""
    starts = sorted((op.line - 1, op.id) for op in plan.operators.values())
    last = starts[-1][0]
    end = next((n for n in range(last, len(lines)) if lines[n].startswith(("--- ", ">>", "SQL>"))), len(lines))
    ends = [*(start for start, _ in starts[1:]), end]
    return {id: "\n".join(lines[start:end]) for (start, id), end in zip(starts, ends, strict=True)}


def _edited(blocks, op, pattern, replacement):
    block, count = re.subn(pattern, replacement, blocks[op.id], count=1)
    if count:
        yield {**blocks, op.id: block}


def _one_more(match):
    return f"{match[1]}{int(match[2]) + 1}"


def _parent_processes_changed(plan, blocks):
    for op in named(plan, EXCHANGES):
        yield from _edited(blocks, op, r"(parent_processes[ .]+)(\d+)", _one_more)


def _ways_changed(plan, blocks):
    for op in named(plan, "esp_exchange"):
        for side in ("parent", "child"):
            yield from _edited(
                blocks, op, rf"({side}_partitioning_\w+ +(?:\w+ partitioned|broadcast) )(\d+)", _one_more
            )


def _ordered_by(plan, blocks, column):
    (root,) = named(plan, "root")
    return _edited(blocks, root, r"DESCRIPTION\s*\n", rf"\g<0>  order_by ............... {column}\n")


def _order_asked_of_a_plain_gather(plan, blocks):
    (root,) = named(plan, "root")
    if root.input_ids and below(plan, root) in named(plan, "esp_exchange"):
        yield from _ordered_by(plan, blocks, "PLANTED")


def _order_asked_of_a_hash_groupby(plan, blocks):
    (root,) = named(plan, "root")
    if root.input_ids and (group := below(plan, root)) in named(plan, "hash_.*groupby.*"):
        yield from _ordered_by(plan, blocks, re.search(r"grouping_columns[ .]+([\w.]+)", blocks[group.id])[1])


def _leaf_over_random_rows_made_whole(plan, blocks):
    for leaf in named(plan, "hash_partial_groupby_leaf"):
        if re.search(r"parent_partitioning_fun .*randomNum", blocks[below(plan, leaf).id]):
            yield from _edited(blocks, leaf, "HASH_PARTIAL_GROUPBY_LEAF ", "HASH_GROUPBY " + "=" * 13)


def _kept_side_broadcast(plan, blocks):
    for join in named(plan, "hybrid_hash_join"):
        if re.search(r"parent_partitioning_fun +broadcast", blocks[below(plan, join, 1).id]):
            heading = r"HYBRID_HASH_JOIN =====(.*CHILDREN )(\d+), (\d+)"
            yield from _edited(blocks, join, heading, r"LEFT_HYBRID_HASH_JOIN \1\3, \2")


@pytest.mark.parametrize(
    ("plant", "rule", "planted"),
    [
        (_parent_processes_changed, "process-count-mismatch", 25),
        (_ways_changed, "process-count-mismatch", 33),
        (_order_asked_of_a_plain_gather, "missing-merge", 2),
        (_order_asked_of_a_hash_groupby, "unordered-input", 14),
        (_leaf_over_random_rows_made_whole, "partitioning-mismatch", 7),
        (_kept_side_broadcast, "partitioning-mismatch", 1),
    ],
)
def test_faults_in_listings_are_caught_by_the_right_rule_alone(plans, plant, rule, planted):
    texts = [
        "\n".join(["-" * 66 + " NODE LISTING", *blocks.values(), "--- SQL operation complete.", ""])
        for lines, plan in plans["listing"]
        for blocks in plant(plan, _blocks(lines, plan))
    ]
    assert_caught(texts, rule, planted)


# ---- Db2 reports


def _renamed(lines, op, old, new, description):
    """In the graph, where a name starts above its id, and in Plan Details."""
    lines, start = list(lines), lines[op.line].index(f"({op.id:4})")
    row = lines[op.line - 1]
    lines[op.line - 1] = row[:start] + row[start:].replace(f"{old:<6}", f"{new:<6}", 1)
    return re.sub(rf"(?m)^\t{op.id}\) \w+ *: \(.*\)", f"\t{op.id}) {new:<6}: ({description})", "\n".join(lines))


def _order_asked_of_a_hash_join(lines, plan):
    # Db2 drops the sort of a result that it knows to be one row, so an estimate that small proves no fault.
    if named(plan, r"\W?HSJOIN") and below(plan, *named(plan, "RETURN")).rows.value > 1:
        text = "\n".join(lines)
        column, label = re.search(r'(Q\d+\.\w+) AS "(\w+)"', text.partition("Optimized Statement:")[2]).groups()
        text = re.sub(r"\s+(?=Optimized Statement:)", f"\nORDER BY\n  {label}\n\n\n", text, count=1)
        yield re.sub(r"\s+(?=Explain level:|Access Plan:)", f"\nORDER BY\n  {column}\n\n", text, count=1)


def _hash_join_made_a_merge_join(lines, plan):
    for op in named(plan, r"\W?HSJOIN"):
        yield _renamed(lines, op, "HSJOIN", "MSJOIN", "Merge Scan Join")


def _ctq_made_a_filter(lines, plan):
    for op in named(plan, "CTQ"):
        yield re.sub(r"\t\t(TQ\w+|LISTENER) *:.*\n.*\n", "", _renamed(lines, op, "CTQ", "FILTER", "Filter"))


@pytest.mark.parametrize(
    ("plant", "rule", "planted"),
    [
        (_order_asked_of_a_hash_join, "unordered-input", 5),
        (_hash_join_made_a_merge_join, "unordered-input", 9),
        (_ctq_made_a_filter, "misplaced-operator", 6),
    ],
)
def test_faults_in_db2_reports_are_caught_by_the_right_rule_alone(plans, plant, rule, planted):
    assert_caught([text for lines, plan in plans["report"] for text in plant(lines, plan)], rule, planted)
