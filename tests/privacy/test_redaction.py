"""No literal survives, whatever has happened to its quotes."""

import html
import random
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote

import pytest

import explainer
from explainer.privacy import redact
from explainer.privacy.redaction import Redaction
from explainer.read import read
from tests.support import db2, neoview
from tests.support.helpers import failures, plan_of

SECRET = "s3cr3t"
VALUES = [
    SECRET,
    f"a {SECRET} b",
    f" {SECRET} ",
    f"{SECRET}@example.org",
    f"it''s {SECRET}",
    f"my {SECRET}: x",
    f"1, {SECRET}, 2",
    f"({SECRET})",
    SECRET.upper(),
]
CONDITIONS = [
    "{c} = {v}",
    "{v} = {c}",
    "{c} IN ('x', {v}, 'y')",
    "{c} LIKE {v}",
    "{c} BETWEEN 'a' AND {v}",
    "UPPER({c}) = UPPER({v})",
    "{c} = N{v}",
]


def _without(text, chance, count):
    for _ in range(count):
        at = chance.choice([index for index, character in enumerate(text) if character == "'"])
        text = text[:at] + text[at + 1 :]
    return text


def _curly(text, _):
    parts = text.split("'")
    return "".join(part + "\u2018\u2019"[index % 2] for index, part in enumerate(parts[:-1])) + parts[-1]


def _gap(text, chance):
    start = chance.randrange(len(text))
    return text[:start] + text[start + chance.randrange(1, 12) :]


MANGLES = [
    lambda text, _: text,
    _curly,
    _gap,
    lambda text, _: _curly(text, _).encode().decode("cp1252", "replace"),
    lambda text, _: _curly(text, _).encode("ascii", "replace").decode(),
    lambda text, _: html.escape(text),
    lambda text, _: quote(text, safe=" (),.="),
    lambda text, chance: text.replace(
        "'", chance.choice(["`", "$$", "\\'", "''", "\u00b4", "\u02bc", "&apos;", "\\u0027", "\uff07"])
    ),
    lambda text, chance: _without(text, chance, 1),
    lambda text, chance: text[: chance.randrange(len(text))],
    lambda text, chance: "\n".join(
        line[: chance.randrange(20, 45)] for line in text.replace(" AND ", "\nAND ").split("\n")
    ),
    lambda text, _: f"{text} -- {SECRET}",
    lambda text, _: f"{text} \u2013 was {SECRET}",
    lambda text, _: f"{text} /* a /* b */ {SECRET} */",
]


def _texts(chance):
    def condition(column):
        values = ["'aaaa bbbb cccc dddd eeee ffff'", *(f"'{chance.choice(VALUES)}'" for _ in range(2)), "'zz'"]
        text = " AND ".join(chance.choice(CONDITIONS).format(c=column, v=value) for value in values)
        return chance.choice(MANGLES)(text, chance)

    statement = f"SELECT K FROM APP.ORDERS WHERE {condition('V')}"
    remote = f'SELECT A0."K" FROM "S"."T" A0 WHERE {condition("A0.V")}'
    yield db2.report(
        db2.join(db2.scan(predicates=[condition("Q1.V")]), db2.ship(remote=remote)), statement, drawn=False
    )
    one_line = [" ".join(text.split("\n")) for text in (condition("V"), condition("T.V"), statement)]
    plan = neoview.root(neoview.exchange(neoview.scan(executor_predicates=one_line[0]), merge=f"T.K, ({one_line[1]})"))
    yield chance.choice([neoview.listing, neoview.rows, neoview.table])(plan, one_line[2])


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(8))
def test_a_planted_secret_is_never_found_again(seed):
    chance = random.Random(seed)
    plans = [plan for _ in range(40) for text in _texts(chance) for plan in read(text).plans]
    assert sum(SECRET in repr(plan).lower() for plan in plans) > 60
    for plan in plans:
        assert SECRET not in repr(redact(plan)).lower()
        assert SECRET not in explainer.render([plan, plan], "shape").lower()


@pytest.mark.parametrize(
    ("statement", "masked"),
    [
        ("select a, 'x' from t where b in (1, 2) order by 1", "select a, ? from t where b in (?, ?) order by 1"),
        ("select listagg(a, ', ') from t x where a = b", 'select listagg(a, ?) from t x where a = "?1"'),
        ('select "a" from "t" where "a" = "hidden"', 'select "a" from "t" where "a" = "?1"'),
        ("select a from t where d > date '2020-01-01' - 3 days", "select a from t where d > date ? - ? days"),
    ],
)
def test_sound_text_keeps_its_names_and_positions(statement, masked):
    assert redact(plan_of(neoview.table(neoview.root(neoview.scan()), statement))).statement == masked


@pytest.mark.parametrize("end", ["(B = 1)", "(B = 5)"])
def test_the_two_ends_of_a_range_stay_equal_or_different(end):
    below = neoview.sort(neoview.scan(begin_key="(B = 1)", end_key=end), "B, A")
    text = neoview.listing(neoview.root(neoview.exchange(below, merge="A"), "A"))
    assert bool(explainer.check(redact(plan_of(text)))) == bool(failures(text)) == (end != "(B = 1)")


def test_a_plain_field_that_has_swallowed_other_lines_is_masked():
    plan = redact(plan_of(db2.report(db2.scan(PREFETCH=f"NONE (Q1.V = '{SECRET}')", ROWLOCK="SHARE (CS/RS)"))))
    fields = dict(plan.operators[2].fields)
    assert (fields["PREFETCH"], fields["ROWLOCK"]) == ("?", "SHARE (CS/RS)")


def test_a_string_whose_field_declares_nothing_is_masked():
    class NewFact(NamedTuple):
        undeclared: str

    plan = plan_of(neoview.table(neoview.root(neoview.scan())))
    root = replace(plan.operators[plan.root], window=NewFact("SECRET"))
    with_fact = replace(plan, operators={**plan.operators, plan.root: root})
    assert Redaction(with_fact, {}).result().operators[plan.root].window == NewFact("?")


@pytest.mark.parametrize(
    ("statement", "masked"),
    [
        ("SELECT A, B FROM T ORDER BY 2, 1", "SELECT A, B FROM T ORDER BY 2, 1"),
        ("SELECT * FROM S.ORDER LIMIT 20, 1", "SELECT * FROM S.ORDER LIMIT ?, ?"),
        ("SELECT * FROM T ORDER BY 12", "SELECT * FROM T ORDER BY 12"),
        (
            "(SELECT A FROM T) UNION (SELECT A FROM U) ORDER BY 1",
            "(SELECT A FROM T) UNION (SELECT A FROM U) ORDER BY 1",
        ),
        ("SELECT A FROM T ORDER BY A, 987", "SELECT A FROM T ORDER BY A, ?"),
        ("SELECT A, B FROM T GROUP BY A, B, 2", "SELECT A, B FROM T GROUP BY A, B, ?"),
        (
            "SELECT RANK() OVER (PARTITION BY 1 ORDER BY 1) FROM T",
            "SELECT RANK() OVER (PARTITION BY ? ORDER BY ?) FROM T",
        ),
        ("SELECT * FROM T ORDER BY A INTERSECT VALUES 1, 2", "SELECT * FROM T ORDER BY A INTERSECT VALUES ?, ?"),
    ],
)
def test_only_a_position_stays(statement, masked):
    assert redact(plan_of(db2.report(db2.scan(), statement))).statement == masked


@pytest.mark.parametrize(
    "body", ['$c[name = "SECRET"]', "$c[name = 'SECRET']", "<a>SECRET</a>", "(: SECRET :) $c", '$c[name = "a\nSECRET"]']
)
@pytest.mark.parametrize("start", ["xquery ", "explain plan for xquery ", ""])
def test_xquery_keeps_no_text(start, body):
    text = db2.report(db2.scan(), f"{start}for $c in db2-fn:xmlcolumn('T.C') return {body}")
    assert "SECRET" not in explainer.render(text, redact=True) + explainer.render(text * 2, "shape")


@pytest.mark.parametrize(
    "value", ["SECRET", "(SECRET)", "www.SECRET.com", "SECRET.A@B.COM", "%SECRET%", "X-SECRET", "upper(SECRET)"]
)
def test_a_value_without_its_quotes_in_a_summary_table(value):
    statement = f"select a from s.t x, u where x.k = u.k and name like {value}"
    text = neoview.table(neoview.root(neoview.scan()), statement)
    assert "SECRET" not in explainer.render(text, redact=True) + explainer.render(text * 2, "shape")
    assert "where x.k = u.k" in explainer.render(text, redact=True)


def test_in_a_list_only_the_start_of_an_item_can_be_a_value_without_quotes():
    statement = "SELECT K FROM APP.ORDERS WHERE K IN (SMITH, 2 * PRICE)"
    masked = redact(plan_of(db2.report(db2.scan(), statement))).statement
    assert ("SMITH" in masked, "PRICE" in masked) == (False, True)
