"""The verifier against an executor: what it passes is right, and what it refuses can go wrong."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explainer
from tests.support.executor import Group, Join, Move, Query, Scan, Sort, Storage, as_db2, as_neoview, is_right
from tests.support.helpers import failures, plan_of


def _data(seed):
    chance = random.Random(seed)
    return {
        table: [{column: chance.randrange(5) for column in columns} for _ in range(chance.randrange(4, 14))]
        for table, columns in {"T": "AB", "U": "CD"}.items()
    }


DATA = [_data(seed) for seed in range(12)]


@st.composite
def queries(draw, counts):
    """Plans as an optimizer would make them, with now and then one choice made at random instead."""

    def pick(*options):
        return draw(st.sampled_from(options))

    def usually(right, *wrong):
        return pick(*wrong) if draw(st.integers(0, 13)) == 7 else right

    def some_keys(columns):
        return tuple(pick("", "", "-") + column for column in draw(st.permutations(columns))[: pick(1, 2)])

    def deliver(source, columns, processes, order=(), how="hash2", on=None):
        """The rows of `source`, dealt to these processes and in this order."""
        producers = pick(1, *counts)
        other = some_keys(columns)

        def ordered(node):
            return usually(Sort(node, order), node, Sort(node, other)) if order else node

        if processes == producers == 1 and pick(True, False):
            return ordered(source(1))
        consumers = usually(processes, *counts) if len(counts) > 1 else processes
        how = usually(how, "hash1", "broadcast", "round")
        on = usually(on or columns[0], *columns)
        if order and pick(True, False):
            return Move(ordered(source(producers)), producers, consumers, how, on, usually(order, (), other))
        return ordered(Move(source(producers), producers, consumers, how, on))

    def joined(processes):
        method, type = pick("hash", "merge"), pick("inner", "left", "anti")
        left_how, right_how = pick(("hash2", "hash2"), ("round", "broadcast"), ("broadcast", "hash2"))
        left_order, right_order = (("A",), ("C",)) if method == "merge" else ((), ())
        left = deliver(lambda _: Scan("T"), "AB", processes, left_order, left_how)
        return Join(left, deliver(lambda _: Scan("U"), "CD", processes, right_order, right_how), method, type)

    base = pick(joined, joined, lambda _: Scan("T"))
    group_on = pick(None, "A", "B")

    def grouped(processes):
        method = pick("hash", "sort")
        return Group(
            deliver(base, "AB", processes, (group_on,) if method == "sort" else (), on=group_on),
            group_on,
            method,
        )

    columns = group_on or "AB"
    order = pick((), some_keys(columns))
    return Query(deliver(grouped if group_on else base, columns, 1, order), order)


@pytest.mark.parametrize(("write", "counts"), [(as_neoview, (2, 3)), (as_db2, (3,))])
def test_a_plan_that_passes_returns_the_serial_plans_rows(write, counts):
    outcomes = Counter()

    @settings(max_examples=400)
    @given(queries(counts))
    def run(query):
        passes = not explainer.check(plan_of(write(query)), unverified=True)
        right = all(is_right(query, data) for data in DATA)
        outcomes[passes, right] += 1
        assert right or not passes

    run()
    # Neither half may be empty, or the property would hold of a verifier that passes nothing.
    assert outcomes[True, True] >= 100
    assert outcomes[False, False] >= 30


T, U = Scan("T"), Scan("U")


def gather(child, merge=()):
    return Move(child, 3, 1, merge=merge)


def join(left="hash2", right="hash2", type="inner"):
    return Query(gather(Join(Move(T, 3, 3, left, "A"), Move(U, 3, 3, right, "C"), type=type)))


SORTED = Query(gather(Sort(T, ("A",)), ("A",)), ("A",))
GROUPED = Query(gather(Group(Move(T, 3, 3), "A")))
BOTH, NEOVIEW = (as_neoview, as_db2), (as_neoview,)
WITNESSES = [
    ("missing-merge", BOTH, SORTED, Query(gather(Sort(T, ("A",))), ("A",))),
    ("unordered-merge", BOTH, SORTED, Query(gather(Join(T, Move(U, 3, 3, "broadcast")), ("A",)), ("A",))),
    ("merge-key-mismatch", BOTH, SORTED, Query(gather(Sort(T, ("-A",)), ("A",)), ("A",))),
    ("merge-key-mismatch", BOTH, SORTED, Query(gather(Sort(T, ("B",)), ("B",)), ("A",))),
    ("merge-key-mismatch", BOTH, SORTED, Query(gather(Sort(T, ("A",)), ("A",)), ("A", "B"))),
    ("unordered-input", BOTH, Query(Sort(Join(T, U), ("A",)), ("A",)), Query(Join(T, U), ("A",))),
    (
        "unordered-input",
        BOTH,
        Query(Group(Sort(T, ("A",)), "A", "sort")),
        Query(Group(Sort(T, ("B",)), "A", "sort")),
    ),
    ("process-count-mismatch", NEOVIEW, GROUPED, Query(gather(Group(Move(T, 3, 4), "A")))),
    ("partitioning-mismatch", BOTH, join(), join(right="hash1")),
    (
        "partitioning-mismatch",
        BOTH,
        join(right="broadcast", type="left"),
        join(left="broadcast", type="left"),
    ),
    ("partitioning-mismatch", NEOVIEW, join(left="broadcast"), join("broadcast", "broadcast")),
    ("partitioning-mismatch", NEOVIEW, join(), join(left="round")),
    ("partitioning-mismatch", NEOVIEW, GROUPED, Query(gather(Group(Move(T, 3, 3, "round"), "A")))),
    (
        "misplaced-operator",
        NEOVIEW,
        Query(Sort(Storage(T), ("A",)), ("A",)),
        Query(Storage(Sort(T, ("A",))), ("A",)),
    ),
]


@pytest.mark.parametrize(("rule", "writers", "sound", "faulty"), WITNESSES)
def test_each_kind_of_error_has_data_on_which_the_plan_is_wrong(rule, writers, sound, faulty):
    assert all(is_right(sound, data) for data in DATA)
    assert not all(is_right(faulty, data) for data in DATA)
    for write in writers:
        assert failures(write(sound)) == []
        assert [found for _, found, _ in failures(write(faulty))] == [rule]


@pytest.mark.parametrize(("remote", "rule"), [(True, "ship-without-tq"), (False, "partitioning-mismatch")])
def test_rows_on_many_partitions_are_lost_without_a_queue(remote, rule):
    assert not is_right(Query(T), DATA[0], top_processes=3)
    assert [found for _, found, _ in failures(as_db2(Query(T), "MULT", remote))] == [rule]
    assert is_right(Query(gather(T)), DATA[0])
    assert failures(as_db2(Query(gather(T)), remote=remote)) == []
