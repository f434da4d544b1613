"""The verifier against an executor: what it passes is right, and what it refuses can go wrong."""

import pytest

import explainer
from tests.support.executor.as_db2 import as_db2
from tests.support.executor.as_neoview import as_neoview
from tests.support.executor.nodes import Group, Join, Move, Query, Scan, Sort, Storage, Union, Window, walk
from tests.support.executor.running import DATA, is_right
from tests.support.executor.trials import DATABASES, outcome, share_caught, trials
from tests.support.helpers import failures

# The least share of wrong plans that must exit 1. `python -m tests.support.executor` shows the rest.
FLOORS = {"db2": 0.85, "neoview": 0.88}


@pytest.fixture(scope="module", params=DATABASES)
def database(request):
    return request.param


@pytest.fixture(scope="module")
def results(database):
    return trials(database)


def having(results, name):
    return [(trial.seed, trial.fault) for trial in results if outcome(trial) == name]


def test_the_generator_makes_right_plans_and_wrong_ones_of_every_operator(results):
    sound, wrong = [trial for trial in results if not trial.fault], [trial for trial in results if not trial.right]
    assert [trial.seed for trial in sound if not trial.right] == []
    assert len({trial.fault for trial in wrong}) >= 20
    for half in (sound, wrong):
        assert len(half) >= 200
        assert {type(node) for trial in half for node in walk(trial.query)} >= {Join, Group, Union, Window, Sort, Move}


def test_no_sound_plan_fails(results):
    assert having(results, "sound-but-failed") == []


def test_no_wrong_plan_passes_with_every_check_made(results):
    assert having(results, "missed-silently") == []


def test_wrong_plans_fail(database, results):
    assert share_caught(results) >= FLOORS[database]


T, U, T_AGAIN = Scan("T", "Q1"), Scan("U", "Q2"), Scan("T", "Q2")
A, B, OTHER_A, OTHER_B, UNITED = "Q1.A", "Q1.B", "Q2.A", "Q2.B", "Q3.A"


def gather(child, *merge):
    return Move(child, 3, 1, merge=merge)


def deal(child, how="hash2", on=A, consumers=3):
    return Move(child, 3, consumers, how, on if how.startswith("hash") else None)


def joined(left=T, right=U, hows=("hash2", "hash2"), on=A, **more):
    return Join(deal(left, hows[0], on), deal(right, hows[1], OTHER_A), (A, OTHER_A), **more)


def join(left="hash2", right="hash2", **more):
    return Query(gather(joined(hows=(left, right), **more)))


def merged(child, on, *asked):
    return Query(gather(Sort(child, (on,)), on), asked)


def united(right):
    return Union(Sort(T, (A,)), right, "Q3", ((A, OTHER_A), (B, OTHER_B)), (UNITED,))


def ranked(on, *keys):
    return Query(gather(Window(Sort(deal(T, on=on), keys), "Q3", (A,), (B,))))


def grouped(child):
    return Query(gather(Group(child, "Q3", (A,))))


def counted(child, step):
    return Group(child, "Q3", (), "sort", step)


def rolled_up(child, step="whole"):
    return Group(Sort(child, (A, B)), "Q3", (A, B), "sort", step, rollup=True)


def probed(outer):
    inner = joined(hows=("replicate", "replicate"))
    return Query(gather(Join(outer, inner, ("Q4.A", A), "nested") if outer else inner))


PARTIAL = Group(T, "Q3", (A, B), step="partial")
SORTED, GROUPED, SERIAL_JOIN = merged(T, A, A), grouped(deal(T)), Join(T, U, (A, OTHER_A))
FIXED_T, FIXED_U = T._replace(fixed=(B,)), U._replace(fixed=(OTHER_B,))
COUNTED = Query(counted(gather(counted(T, "partial")), "final"))
BOTH, NEOVIEW, DB2 = (as_neoview, as_db2), (as_neoview,), (as_db2,)
# For each rule: the databases that can show the fault, a sound plan, and a faulty one much like it.
WITNESSES = {
    "missing-merge": {
        "plain gather": (BOTH, SORTED, Query(gather(Sort(T, (A,))), (A,))),
        "constant on a namesake": (
            BOTH,
            Query(gather(joined(FIXED_T)), (B,)),
            Query(gather(Sort(joined(right=FIXED_U), (B,))), (B,)),
        ),
        "constant only in ON": (
            BOTH,
            Query(gather(joined(FIXED_T, type="left")), (B,)),
            Query(gather(Sort(joined(type="left", fixed=(B,)), (B,))), (B,)),
        ),
        "constant on the side that supplies NULLs": (
            BOTH,
            Query(gather(joined(right=FIXED_U)), (OTHER_B,)),
            Query(gather(Sort(joined(right=FIXED_U, type="left"), (OTHER_B,))), (OTHER_B,)),
        ),
        "under a merging union": (
            NEOVIEW,
            Query(united(gather(Sort(U, (OTHER_A,)), OTHER_A)), (UNITED,)),
            Query(united(gather(Sort(U, (OTHER_A,)))), (UNITED,)),
        ),
    },
    "unordered-merge": {"hash join": (BOTH, SORTED, Query(gather(joined(), A), (A,)))},
    "merge-key-mismatch": {
        "reversed": (BOTH, SORTED, Query(gather(Sort(T, (f"-{A}",)), A), (A,))),
        "another column": (BOTH, SORTED, merged(T, B, A)),
        "too few keys": (NEOVIEW, SORTED, merged(T, A, A, B)),
        "other side of a self-join": (
            BOTH,
            merged(joined(right=T_AGAIN), OTHER_A, A),
            merged(joined(right=T_AGAIN), OTHER_B, B),
        ),
        "equal only where matched": (BOTH, merged(joined(), OTHER_A, A), merged(joined(type="left"), OTHER_A, A)),
    },
    "unordered-input": {
        "hash join": (BOTH, Query(Sort(SERIAL_JOIN, (A,)), (A,)), Query(SERIAL_JOIN, (A,))),
        "group": (BOTH, *(Query(Group(Sort(T, (key,)), "Q3", (A,), "sort")) for key in (A, B))),
        "window": (NEOVIEW, ranked(A, A, B), ranked(A, B)),
    },
    "process-count-mismatch": {"one too many": (NEOVIEW, GROUPED, grouped(deal(T, consumers=4)))},
    "partitioning-mismatch": {
        "two hash functions": (BOTH, join(), join(right="hash1")),
        "hashed on another column": (BOTH, join(), join(on=B)),
        "left side broadcast": (BOTH, join(right="broadcast", type="left"), join(left="broadcast", type="left")),
        "right side broadcast": (DB2, join(left="broadcast", type="right"), join(right="broadcast", type="right")),
        "both broadcast": (NEOVIEW, join(left="broadcast"), join("broadcast", "broadcast")),
        "join of random rows": (NEOVIEW, join(), join(left="round")),
        "groups of random rows": (NEOVIEW, GROUPED, grouped(deal(T, "round"))),
        "groups hashed on another column": (BOTH, GROUPED, grouped(deal(T, on=B))),
        "window hashed on another column": (NEOVIEW, ranked(A, A, B), ranked(B, A, B)),
        "rollup finished in each process": (NEOVIEW, Query(rolled_up(gather(T))), Query(gather(rolled_up(deal(T))))),
        "two-step rollup finished in each process": (
            NEOVIEW,
            Query(rolled_up(gather(PARTIAL), "final")),
            Query(gather(rolled_up(deal(PARTIAL), "final"))),
        ),
        "NOT IN": (NEOVIEW, join(right="hash2-br", type="not-in"), join("hash1", "hash2-br", type="not-in")),
        "both replicated outside a nested join": (NEOVIEW, probed(Scan("V", "Q4")), probed(None)),
        "count finished in each process": (NEOVIEW, COUNTED, Query(gather(counted(T, "whole")))),
    },
    "misplaced-operator": {
        "sort in storage": (NEOVIEW, Query(Sort(Storage(T), (A,)), (A,)), Query(Storage(Sort(T, (A,))), (A,))),
    },
}


@pytest.mark.parametrize(("rule", "kind"), [(rule, kind) for rule, kinds in WITNESSES.items() for kind in kinds])
def test_each_kind_of_error_has_data_on_which_the_plan_is_wrong(rule, kind):
    writers, sound, faulty = WITNESSES[rule][kind]
    assert is_right(sound, DATA[:20])
    assert not is_right(faulty)
    for write in writers:
        assert failures(write(sound)) == []
        assert [found for _, found, _ in failures(write(faulty))] == [rule]


@pytest.mark.parametrize(("remote", "rule"), [(True, "ship-without-tq"), (False, "partitioning-mismatch")])
def test_rows_on_many_partitions_are_lost_without_a_queue(remote, rule):
    assert not is_right(Query(T), top_processes=3)
    assert [found for _, found, _ in failures(as_db2(Query(T), "MULT", remote))] == [rule]
    assert is_right(Query(gather(T)))
    assert failures(as_db2(Query(gather(T)), remote=remote)) == []


def test_a_db2_rollup_on_many_partitions_is_a_check_not_made():
    def unchecked(query):
        findings = explainer.check(as_db2(query), unverified=True)
        assert failures(as_db2(query)) == []
        return [finding.rule for finding in findings if "subtotal" in finding.message]

    wrong, sound = Query(gather(rolled_up(deal(T)))), Query(rolled_up(gather(T)))
    assert (is_right(wrong), unchecked(wrong)) == (False, ["partitioning-mismatch"])
    assert (is_right(sound), unchecked(sound)) == (True, [])
