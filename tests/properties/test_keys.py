"""Key lists against each other, given what is known of the columns."""

import pytest

from explainer.ir import Key
from explainer.properties.order_comparer import KeyTerm, Knowledge, Match, compare_keys
from explainer.properties.sources import ColumnTerm, Computed, Naming


def keys(text):
    """A capital is a column, `-` marks it descending and `~` of unknown direction, and `f` is an expression."""

    def term(name):
        return Computed(name, (), True) if name == "f" else ColumnTerm(name, Naming.SOURCE, 0)

    directions = {"-": True, "~": None}
    return [KeyTerm(Key(word, None, directions.get(word[0], False)), term(word[-1])) for word in text.split()]


def knowing(constants, doubt):
    return Knowledge(
        lambda one, other: one == other, lambda term, earlier: term.name in constants or term in earlier, doubt
    )


@pytest.mark.parametrize(
    ("groups", "sequence", "given", "match"),
    [
        ("", "A", "A B", Match.HOLDS),
        ("", "A B", "A", Match.ENDS_EARLY),
        ("", "A B", "B A", Match.DIFFERS),
        ("", "A", "-A", Match.DIFFERS),
        ("", "A", "~A", Match.INCOMPARABLE),
        ("", "~A", "-A", Match.HOLDS),
        ("", "C A", "A", Match.HOLDS),
        ("", "A", "-C A", Match.HOLDS),
        ("", "A A B", "A B", Match.HOLDS),
        ("", "A", "M A", Match.INCOMPARABLE),
        ("", "A", "M -A", Match.DIFFERS),
        ("", "A", "f", Match.INCOMPARABLE),
        ("", "f A", "f -A", Match.DIFFERS),
        ("A B", "", "-B A D", Match.HOLDS),
        ("A B", "", "A D B", Match.DIFFERS),
        ("A B", "-D", "B A -D", Match.HOLDS),
        ("A", "-D", "-D", Match.DIFFERS),
    ],
)
def test_c_is_constant_and_m_may_be(groups, sequence, given, match):
    comparison = compare_keys(keys(groups), keys(sequence), keys(given), knowing("C", False), knowing("CM", True))
    assert comparison.match is match
