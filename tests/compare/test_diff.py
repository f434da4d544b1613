import json
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import explainer
from explainer.compare import shape
from explainer.compare.equality import same_shape
from explainer.compare.matching import Status
from explainer.compare.shape_text import read_shapes
from explainer.errors import ReadError
from explainer.ir import Shows
from explainer.properties import Analysis
from tests.support import db2
from tests.support.helpers import FORMS, drift, plan_of, sample
from tests.support.neoview import Op, exchange, join, listing, root, scan, sort, table

PARALLEL, SERIAL = sample("db2-parallel-fetch.exfmt"), sample("db2-serial-fetch.exfmt")


def shape_of(plan):
    return shape.shape_of(Analysis(plan))


def change(old, new):
    (found,) = explainer.diff(old, new)
    return found


def marks(found):
    return [
        (str(entry.status), (entry.new or entry.old).name) for entry in found.entries if entry.status is not Status.SAME
    ]


def test_drift_is_no_change():
    assert drift(PARALLEL) != PARALLEL
    assert not explainer.diff(PARALLEL, drift(PARALLEL))
    assert explainer.render(plan_of(PARALLEL), "shape") == explainer.render(plan_of(drift(PARALLEL)), "shape")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (table(root(exchange(scan(), 4))), table(root(exchange(scan(rows=5), 512)))),
        (
            db2.graph(db2.scan("SYSIBM.SQL240423181346790", kind="INDEX")),
            db2.graph(db2.scan("SYSIBM.SQL260101000000123", kind="INDEX")),
        ),
        (
            db2.report(db2.tq(db2.ship(), merge=["Q2.K(A)"])),
            db2.report(db2.tq(db2.ship(alias="Q7"), merge=["Q7.K(A)"])),
        ),
        (
            db2.report(db2.ship(remote="SELECT A WHERE B IN (1, 2) AND C = -3")),
            db2.report(db2.ship(remote="SELECT A WHERE B IN (7) AND C = 4")),
        ),
        (table(root(exchange(exchange(scan(), 4, 4), 4))), table(root(exchange(exchange(scan(), 1024, 1024), 1024)))),
        (PARALLEL, sample("db2-parallel-fetch.graph.exfmt")),
        (sample("neoview-join.table.explain"), sample("neoview-join.listing.explain")),
    ],
)
def test_what_is_no_part_of_the_shape(old, new):
    assert not explainer.diff(old, new)


def test_a_fall_back_to_serial(cli, snapshot):
    found = change(PARALLEL, SERIAL)
    assert marks(found) == [("removed", "GRPBY"), ("removed", "MDTQ"), ("changed", "SHIP")]
    assert found.regressions == (
        "The parallel plan became serial.",
        "The parallel fetch of ORA.CUSTOMER fell back to a serial one.",
    )
    # Users keep this id in their settings.
    assert found.id == "eb8c0ee85e"
    assert change(SERIAL, PARALLEL).regressions == ()
    result = cli("diff", "samples/db2-parallel-fetch.exfmt", "samples/db2-serial-fetch.exfmt")
    assert (result.status, result.out) == (1, snapshot)


def fetch(remote, *above):
    plan = db2.ship(remote=remote)
    for name in above:
        plan = db2.Op(name, plan)
    return db2.report(plan)


def insert(**mark):
    return listing(root(Op("tuple_flow", sort(scan(), **mark), scan(name="trafodion_insert"))))


def fetches(second):
    return db2.graph(db2.join(db2.tq(db2.scan()), second))


BOTH = db2.Op("SHIP", db2.Object("O.A", "NICKNM"), db2.Object("O.B", "NICKNM"))
DAMS = exchange(Op("partition_access", scan(name="file_scan")), name="split_top")


@pytest.mark.parametrize(
    ("old", "new", "regression"),
    [
        (
            fetch("SELECT A FROM T WHERE B = 1 AND C = 2"),
            fetch("SELECT A FROM T WHERE B = 1"),
            "no longer filters",
        ),
        (fetch("SELECT A FROM T GROUP BY A"), fetch("SELECT A FROM T", "SORT", "GRPBY"), "no longer groups"),
        (db2.graph(BOTH), db2.graph(db2.join(db2.ship("O.A"), db2.ship("O.B"))), "no longer joins"),
        (fetch("SELECT A FROM T ORDER BY A"), fetch("SELECT A FROM T", "SORT"), "no longer sorts"),
        (fetch("UPDATE T SET A = 1"), fetch("SELECT A FROM T FOR UPDATE", "UPDATE"), "no longer changes the rows"),
        (fetches(db2.tq(db2.ship())), fetches(db2.ship()), "fell back to a serial one"),
        (table(root(exchange(DAMS))), table(root(DAMS)), "no longer runs on several ESPs"),
        (insert(self_referencing_update="forced_sort"), insert(), "protection is gone"),
        (
            table(root(join(scan(), scan("U")))),
            table(root(join(scan(), scan("U"), "ordered_cross_product"))),
            "cross product",
        ),
    ],
)
def test_regressions(old, new, regression):
    (sentence,) = change(old, new).regressions
    assert regression in sentence
    assert change(new, old).regressions == ()


def three(*names, method="hybrid_hash_join"):
    first, second, third = map(scan, names)
    return table(root(join(join(first, second), third, method)))


INDEXED = db2.Op("FETCH", db2.scan("APP.PK", kind="INDEX"), db2.Object("APP.ORDERS", rows=4000))


@pytest.mark.parametrize(
    ("old", "new", "sentence", "marked"),
    [
        (
            db2.graph(INDEXED),
            db2.graph(db2.scan()),
            "The index scan of APP.ORDERS became a table scan.",
            [("changed", "TBSCAN"), ("removed", "IXSCAN")],
        ),
        (
            three(*"TUV"),
            three(*"UTV"),
            "The join order changed from (T, U, V) to (U, T, V).",
            [("moved", "trafodion_scan")] * 2,
        ),
        (
            three(*"TUV"),
            three(*"TUV", method="nested_join"),
            "The join method changed from hash join to nested join.",
            [("changed", "nested_join")],
        ),
        (
            table(root(exchange(join(scan(), scan("U"))))),
            table(root(exchange(join(scan(), exchange(scan("U"), 1, 8, "broadcast 8 times"))))),
            "A broadcast appeared.",
            [("added", "esp_exchange")],
        ),
        (
            listing(root(exchange(scan(), merge="A"))),
            listing(root(exchange(scan(), merge="inverse(A)"))),
            "The merge keys of esp_exchange changed from A to A desc.",
            [("changed", "esp_exchange")],
        ),
    ],
)
def test_other_changes_are_told_and_marked(old, new, sentence, marked):
    found = change(old, new)
    assert (found.sentences[0], marks(found), found.regressions) == (sentence, marked, ())


def test_likely_causes():
    new = SERIAL.replace("11.05.8", "12.01.0").replace("Level: 5", "Level: 7").replace("2026-03-01", "2026-04-01")
    assert [name for name, _, _ in change(PARALLEL, new).causes] == [
        "statistics date of ORA.CUSTOMER",
        "optimization level",
        "version",
        "parallelism",
    ]


def test_plans_pair_by_statement_form_and_occurrence(cli, tmp_path):
    serial, parallel = root(scan()), root(exchange(scan()))
    old = [
        table(serial, "select 1"),
        table(parallel, "select 1"),
        listing(serial, "select 1"),
        table(serial, "select a"),
        table(serial, None),
    ]
    new = [
        table(serial, "select b"),
        listing(serial, "SELECT  1"),
        table(serial, "select 2"),
        table(serial, "select 2"),
        table(parallel, None),
    ]
    for name, texts in (("old", old), ("new", new)):
        (tmp_path / name).write_text("".join(texts))
    result = cli("diff", "--format", "json", tmp_path / "old", tmp_path / "new")
    assert [plan["status"] for plan in json.loads(result.out)["plans"]] == [
        "added",
        "same",
        "same",
        "changed",
        "changed",
        "gone",
    ]


def test_exit_status(cli):
    assert cli("diff", "samples/db2-parallel-fetch.exfmt", "-", stdin=drift(PARALLEL)).status == 0
    assert cli("diff", "samples/db2-parallel-fetch.exfmt", "-", stdin="nothing").status == 2


trees = st.recursive(
    st.builds(scan, st.sampled_from("TUV")),
    lambda below: (
        st.builds(sort, below)
        | st.builds(exchange, below)
        | st.builds(join, below, below, st.sampled_from(["nested_join", "merge_union"]))
    ),
    max_leaves=6,
).map(lambda child: plan_of(table(root(child))))


@given(trees, trees)
def test_the_marked_tree_holds_both_plans_and_marks_any_difference(old, new):
    (found,) = explainer.diff(old, new).plans
    assert bool(found) == (shape_of(old) != shape_of(new)) == bool(marks(found))
    if found:
        assert [entry.new for entry in found.entries if entry.new] == shape_of(new).nodes
        assert Counter(entry.old for entry in found.entries if entry.old) == Counter(shape_of(old).nodes)


@pytest.mark.parametrize("name", [*FORMS, "neoview-self-reference.listing.explain"])
def test_a_shapes_text_reads_back(name):
    plan = plan_of(sample(name))
    assert read_shapes(explainer.render([plan, plan], "shape")) == [shape_of(plan)] * 2


def test_a_shape_of_version_1_stays_readable():
    stored = """shape 1 db2
RETURN
  GRPBY
    MDTQ
      . from: many
      . to: one
      . merge: yes
      . merge keys: REGION
      SHIP  ORA.CUSTOMER
        . runs on: many
        . server: ORASRV
        . remote: SELECT A0."REGION", COUNT(*) FROM "CRM"."CUSTOMER" A0 WHERE (A0."SEGMENT" = ?) \
GROUP BY A0."REGION" ORDER BY ?
"""
    assert same_shape(*read_shapes(stored), shape_of(plan_of(PARALLEL)))
    assert not same_shape(*read_shapes(stored), shape_of(plan_of(SERIAL)))
    with pytest.raises(ReadError, match="upgrade explainer"):
        read_shapes(stored.replace("shape 1", "shape 4"))


def test_another_spelling_of_a_remote_statement_is_no_regression():
    old = fetch("SELECT 1 FROM T JOIN U ON T.K = U.K WHERE 1 <= T.A AND T.A <= 5")
    assert change(old, fetch("SELECT 1 FROM T, U WHERE U.K = T.K AND T.A BETWEEN 1 AND 5")).regressions == ()


def test_statements_that_differ_in_a_literals_case_pair_with_themselves():
    one, other = table(root(scan()), "select 'x'"), table(root(exchange(scan())), "select 'X'")
    assert not explainer.diff(one + other, other + one)


def test_less_filtering_that_is_no_loss():
    apart = db2.join(
        db2.ship("O.A", remote="SELECT 1 FROM A WHERE K = 1"), db2.ship("O.B", remote="SELECT 1 FROM B WHERE K = 1")
    )
    together = db2.Op("SHIP", *BOTH.inputs, RMTQTXT="SELECT 1 FROM A, B WHERE A.K = 1 AND A.K = B.K")
    assert change(db2.report(apart), db2.report(together)).regressions == ()
    assert change(fetch('SELECT 1 FROM T A0 WHERE (A0."K" = :H0 )'), fetch("SELECT 1 FROM T A0")).regressions == ()


def test_plans_without_statements_pair_by_their_objects_first():
    old = table(root(exchange(scan())), None)
    (added,) = explainer.diff(old, table(root(scan("U")), None) + old)
    assert added.old is None


def test_the_legs_of_a_union_have_no_join_order():
    old, new = (table(root(Op("merge_union", *map(scan, names)))) for names in ("TU", "UT"))
    assert "join order" not in " ".join(change(old, new).sentences)


@pytest.mark.parametrize(("hidden", "causes"), [(Shows.NOTHING, ["setting X"]), (Shows.SETTINGS, [])])
def test_a_setting_is_a_cause_only_where_both_texts_would_show_it(hidden, causes):
    plan = plan_of(PARALLEL)
    old, new = replace(plan, settings=(*plan.settings, ("X", "1"))), replace(plan, shows=plan.shows & ~hidden)
    assert [cause.name for cause in explainer.diff(old, new).plans[0].causes] == causes


def test_an_operator_of_another_kind_is_no_change_of_the_old_one():
    old, new = (table(root(Op(name, scan()))) for name in ("sort", "hash_groupby"))
    assert sorted(status for status, _ in marks(change(old, new))) == ["added", "removed"]


@pytest.mark.parametrize("name", ["advice/fetch-discards.exfmt", "advice/full-index-scan.exfmt"])
def test_an_index_scans_keys_read_back(name):
    assert read_shapes(explainer.render(sample(name), "shape")) == [shape_of(plan_of(sample(name)))]
