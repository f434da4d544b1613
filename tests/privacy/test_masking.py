"""What stays of one text."""

import pytest

from explainer.dialects import DB2, DIALECTS
from explainer.privacy.masking import Masker, is_name, keywords

NEOVIEW = DIALECTS["neoview"]


def masker(*known, dialect=DB2, doubts=True, renames=False):
    return Masker(dialect, known, doubts, "<{}>".format if renames else None)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("A  =  'x' AND B < 5", "A  =  ? AND B < ?"),
        ("A  = 1 /* x */ AND B = 2 -- y", "A = ? AND B = ?"),
        ("A = KNOWN", "A = KNOWN"),
        ("A = known", "A = known"),
        ("A IN (SMITH, JONES, smith)", 'A IN ("?1", "?2", "?1")'),
        ('"it\'s" = 1', '"?1" = ?'),
        ("CAST(A AS INTEGER)", "CAST(A AS INTEGER)"),
        ("SELECT A FROM T ORDER BY 1", "SELECT A FROM T ORDER BY 1"),
        ("KNOWN = `x` AND B = 1", 'KNOWN = "?1" AND "?2" = ?'),
    ],
)
def test_literals_comments_and_doubtful_words_go(text, masked):
    assert masker("KNOWN").sql(text) == masked


def test_strictly_only_keywords_and_known_names_stay():
    assert masker("A").sql("SELECT A FROM T ORDER BY 1", strict=True) == 'SELECT A FROM "?1" ORDER BY ?'


def test_where_bare_names_are_trusted_a_quoted_one_may_still_be_a_value():
    assert masker(doubts=False).sql('"A" = B AND C = "x"') == '"A" = B AND C = "?1"'


def test_equal_literals_get_equal_markers_across_texts():
    values = {}
    assert masker().sql("A = 1 AND B = 'x'", values=values) == "A = ?v1 AND B = ?v2"
    assert masker().sql("A = 'x' AND B = 2", values=values) == "A = ?v2 AND B = ?v3"


@pytest.mark.parametrize(
    ("text", "renamed"),
    [
        ('a = 1 AND "b" = 2', "<A> = ? AND <b> = ?"),
        ("lower_case = 1", "<lower_case> = ?"),
        ("A = K@", "<A> = <K>@"),
        ("\\NODE.$VOL.T", "<NODE>.<$VOL>.<T>"),
        ('"?1" = 1', '"?1" = ?'),
        ("CAST(A AS DATE)", "CAST(<A> AS DATE)"),
        ("SELECT YEAR Y", "SELECT <YEAR> <Y>"),
    ],
)
def test_each_name_is_renamed_as_the_catalog_spells_it(text, renamed):
    assert masker("lower_case", "K", "YEAR", dialect=NEOVIEW, renames=True).sql(text) == renamed


def test_a_system_name_keeps_its_backslash_unless_it_is_renamed():
    assert masker(dialect=NEOVIEW).sql("\\NODE.$VOL.T") == "\\NODE.$VOL.T"


@pytest.mark.parametrize(
    ("name", "plain", "strict"),
    [("", "", ""), ("$RID$", "$RID$", "$RID$"), ("A", "<A>", "<A>"), ("B", "<B>", "?1"), ("a='x'", "?1", "?1")],
)
@pytest.mark.parametrize("method", [Masker.name, Masker.alias])
def test_a_name_alone(method, name, plain, strict):
    assert method(masker("A", renames=True), name) == plain
    assert method(masker("A", renames=True), name, strict=True) == strict


@pytest.mark.parametrize(("dialect", "alias"), [(DB2, "Q1"), (NEOVIEW, "<Q1>")])
def test_only_db2_numbers_its_aliases(dialect, alias):
    assert masker(dialect=dialect, renames=True).alias("Q1") == alias


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ('The table "APP  "."T" has no statistics.', 'The table "<APP>"."<T>" has no statistics.'),
        ('index "APP.IX"', 'index "<APP>.<IX>"'),
        ("column APP.T, SIZE", "column <APP>.<T>, <SIZE>"),
        ("for Smith 'X' 4X 12 = T1", "for ? ? ? ? ? <T1>"),
    ],
)
def test_a_statistics_warning_keeps_its_usual_words_and_names(text, masked):
    assert masker("SIZE", renames=True).message(text) == masked


@pytest.mark.parametrize("text", ["it's", "a=b", "0xFF", "1234", "$$x$$", "a\u2019b"])
def test_a_value_is_no_name(text):
    assert not is_name(text)


@pytest.mark.parametrize("text", ["ORDERS", "order lines", "2024_SALES", "Größe"])
def test_a_name_may_be_unusual(text):
    assert is_name(text)


@pytest.mark.parametrize(
    ("text", "kept"),
    [("SHARE (CS/RS)", True), ("x" * 50, True), ("x" * 51, False), ("A = 'x'", False), ("1, 2", False)],
)
def test_keywords_are_short_and_plain(text, kept):
    assert keywords(text) == (text if kept else "?")
