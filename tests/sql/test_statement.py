import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explainer.sql import template
from explainer.sql.expressions import Column, Opaque, subexpressions
from explainer.sql.parser import parse_expression
from explainer.sql.statement import StatementKind, read_statement


def parsed(texts):
    return [parse_expression(text) for text in texts]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (None, None),
        ("-- nothing", None),
        ("/* hint */ ((sel a from t))", StatementKind.QUERY),
        ("declare c cursor with hold for select * from t", StatementKind.QUERY),
        ("with x as (select updated from t) select * from x for update", StatementKind.QUERY),
        ("with x as (select * from t) insert into u select * from x", StatementKind.CHANGE),
        ("upsert using load into t values (1)", StatementKind.CHANGE),
        ("create table u as select * from t", StatementKind.OTHER),
    ],
)
def test_kind(text, kind):
    assert read_statement(text).kind is kind


@pytest.mark.parametrize(
    "text",
    [
        "select a, b",
        "select extract(year from d)",
        "select a from (select",
        "select a from t where b = 'x",
        'select a from "t',
        "select a from t,",
        "select a from t where b =",
        "select a from t order by",
        "select a from t where t.",
        "with x as (select a from t)",
        "select a from t /* note",
    ],
)
def test_a_cut_statement_may_have_any_order(text):
    assert (read_statement(text).cut, read_statement(text).order) == (True, None)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("select * from t order by a, q1.b desc fetch first 1 row only", ["A", "Q1.B"]),
        ("(select a from t) union (select b from u) ORDER\nBY 1", ["ValueIdUnion(T.A, U.B)"]),
        ("select a from t union all select b from u order by a", ["ValueIdUnion(T.A, U.B)"]),
        ("select * from t order by a + 1 nulls last", ["A + 1"]),
        ("select rank() over (order by a) from (select a from t order by a) x", []),
        ("select 'order by a', \"order by\" from t where b = 'x' -- order by a", []),
        ("select t.order from t where b = 1.", []),
        ("insert into u (a) select * from t order by a", ["A"]),
        ("with x as (select * from t) insert into u select * from x order by a", ["T.A"]),
        ("declare c cursor with hold for select * from t order by a for read only", ["A"]),
        ("((select [first 2] a b, c + 1 day, d as e from t order by b, 2, e));", ["A", "C + 1 DAY", "D"]),
        ("(select a, b from t order by a) order by 2", ["B"]),
        ("select k from (select a + 1 from t) x (k) order by k", ["T.A + 1"]),
        (
            "SELECT Q3.$C1 FROM (SELECT Q1.A, SUM(Q1.B) FROM S.T AS Q1 GROUP BY Q1.A) AS Q3 ORDER BY Q3.$C1",
            ["SUM(Q1.B)"],
        ),
        ("select * from (select * from t, u) x order by a", ["A"]),
        ("with r(n) as (select 1 from t union all select n + 1 from r) select n from r order by r.n", ["R.N"]),
        ("select * from t order by a, b,", ["A", "B"]),
        ("select * from t order by a, f(b", ["A"]),
        ("select * from t order by a, b for", ["A"]),
    ],
)
def test_order(text, keys):
    assert [item.expression for item in read_statement(text).order] == parsed(keys)


def test_directions_and_positions_that_a_star_hides():
    order = read_statement("select a, t.*, b from t order by 1 desc, 3 asc").order
    assert order == (("1", Column("A"), True), ("3", Opaque("3"), False))


@pytest.mark.parametrize(
    ("text", "first_n"),
    [
        ("insert into u select [first 5] * from t order by a", True),
        ("select a from t union select a from u limit 5", True),
        ("select * from t fetch first 5 rows only", True),
        ("select limit from (select * from t fetch first 5 rows only) x", False),
    ],
)
def test_first_n(text, first_n):
    assert read_statement(text).first_n is first_n


@pytest.mark.parametrize(
    ("text", "tables"),
    [
        (
            'with c as (select * from s."t" a) select * from c, (u join v b on 1 = 1) where exists (select 1 from w)',
            "S.t A, U U, V B, W W",
        ),
        ("insert into s.t (a) select a from table(index_table i) x", "I X, S.T T"),
        ("update t x set a = (select a from u) where b in (select b from v)", "T X, U U, V V"),
        ("delete from t where a = 1", "T T"),
        ("merge into t a using u b on a.k = b.k when matched then update set c = 1", "T A, U B"),
    ],
)
def test_tables(text, tables):
    assert ", ".join(sorted(f"{'.'.join(name)} {alias}" for name, alias, _ in read_statement(text).tables)) == tables


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("select * from t where t.a = 5 and 'x' = t.b order by b, a", ["T.A = 5", "'x' = T.B"]),
        ("select a from t where a = ? group by a having b > 1 with ur", ["A = ?", "B > 1"]),
        ("select * from (select * from t, u where t.a = u.b and (b = 1)) x", ["T.A = U.B", "B = 1"]),
        ("select * from t <<+ cardinality 10e3 >> where a = 1 <<+ selectivity 0.1 >>", ["A = 1"]),
        ("select * from t where a = 1 and b in (1,", []),
        ("select * from t where a = 1 or a = 2", ["A = 1 OR A = 2"]),
        ("select case when a = 1 then 2 end from t where b + a = 5", ["B + A = 5"]),
        ("select * from t where b in (select b from u where a = 1)", ["B IN (SELECT B FROM U WHERE A = 1)"]),
        (
            "select * from t join u on a = 1 left outer join v on b = 2 join w on left(c, 1) = 3",
            ["A = 1", "LEFT(C, 1) = 3"],
        ),
        ("select * from t join u on a = 1 right join v on b = 2", []),
        ("select * from t join u on a = 1, v right join w on b = 2", ["A = 1"]),
        ("select * from t left join (u join v on a = 1) on b = 2", []),
        ("select * from t left join u join v on a = 1 on b = 2", []),
        (
            "select * from (select * from t where a = 1) x left join (select * from u where b = 2) y on c = 3",
            ["T.A = 1"],
        ),
        ("select * from (select * from t where a = 1) x full join u on c = 3", []),
        ("select * from (select a from t where a = 1) x, (select a from t) y", []),
        ("with c as (select a from t) select * from c x, c y where x.a = 1", ["X.A = 1"]),
        ("select a from t where a = 1 group by rollup (a)", []),
        ("select a from t where a = b and b = 1 union select 1 from u", ["ValueIdUnion(T.A, 1) = 1"]),
        ("select a from t where a = 1 union select a from u where a = 2", []),
        ("select a from t where a = ? union select a from u where a = ?", []),
    ],
)
def test_conditions_of_every_row(text, conditions):
    assert list(read_statement(text).conditions) == parsed(conditions)


def test_leg_conditions_are_those_at_any_depth():
    statement = read_statement("select a from t where a = 1 union select a from u left join v on u.b = 2")
    assert list(statement.leg_conditions) == parsed(["T.A = 1", "U.B = 2"])


def test_columns_of_blocks():
    statement = read_statement(
        "SELECT Q2.A AS N FROM (SELECT Q1.A, 1 FROM T AS Q1) AS Q2 LEFT JOIN (SELECT 1 FROM U AS Q3) AS Q4 ON 1 = 1"
    )
    assert [statement.is_block(alias) for alias in ("Q1", "Q2")] == [False, True]
    assert [statement.result_column(name) for name in ("N", "$C0", "A")] == [*parsed(["Q1.A", "Q1.A"]), None]
    assert list(map(statement.resolve, parsed(["Q2.$C1", "Q4.$C0"]))) == [parse_expression("1"), Opaque("Q4.$C0")]


@pytest.mark.parametrize("mask", [str, template])
def test_the_work_of_a_remote_statement(mask):
    def work(text):
        statement = read_statement(mask(text))
        flags = ("groups", "distinct", "sorts", "joins", "has_parameters")
        return statement.filtered_columns, {flag for flag in flags if getattr(statement, flag)}

    assert work("SELECT A0.\"V\" FROM T A0 WHERE LEFT(A0.\"N\", 1) = N'x' AND D > DATE '2001-02-03'") == (
        {"N", "D"},
        set(),
    )
    assert work("SELECT SUM(V) FROM T WHERE K = :H0 AND L IN (SELECT M FROM U WHERE N < 3)") == (
        {"L", "N"},
        {"groups", "has_parameters"},
    )
    assert work("SELECT DISTINCT SUM(V) OVER () FROM T, U ORDER BY 1") == (set(), {"distinct", "sorts", "joins"})


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("select a + a as a from (", ") x"), ("select a from t union (", ")"), ("select a from t where a in (", ")")],
)
def test_deep_nesting_stays_small(opening, closing):
    statement = read_statement(f"{opening * 1100}select a from t where a = 1{closing * 1100} order by a")
    assert len(list(subexpressions(statement.order[0].expression))) < 5000
    assert len(statement.conditions) <= 1 <= len(statement.leg_conditions)


WORDS = (
    "select from where with as union join left on using order by insert update merge into table t x.a 1 * ( ) , = ; ["
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1))
def test_any_text_is_read(words):
    statement = read_statement(" ".join(words))
    assert (statement.order is None) <= (statement.cut or statement.kind is None)
    assert all(table.name for table in statement.tables)
    assert len(statement.conditions) <= len(words) >= len(statement.leg_conditions)
    assert statement.filtered_columns <= {*WORDS.upper().split(), "A"}
