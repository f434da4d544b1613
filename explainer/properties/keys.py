"""Compare key lists twice: by what is proven of the columns, and by all that may be true of them."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from explainer.ir import Key
from explainer.properties.possibilities import involves_expression
from explainer.properties.sources import Computed, Term


class Match(Enum):
    HOLDS = auto()
    DIFFERS = auto()
    ENDS_EARLY = auto()
    INCOMPARABLE = auto()


class KeyTerm(NamedTuple):
    key: Key
    term: Term


class KeyComparison(NamedTuple):
    match: Match
    required: Key | None = None  # Where the lists part.
    given: Key | None = None
    agreed: int = 0  # How many keys agree before that.


HOLDS = KeyComparison(Match.HOLDS)


class Knowledge(NamedTuple):
    """What is taken to be true of one stream's columns."""

    equal: Callable[[Term, Term], bool]
    follows: Callable[[Term, list[Term]], bool]  # Whether it is constant among rows that agree on the others.
    gives_benefit_of_doubt: bool


def compare_keys(
    groups: list[KeyTerm], sequence: list[KeyTerm], given: list[KeyTerm], proven: Knowledge, possible: Knowledge
) -> KeyComparison:
    """Whether `given` starts with the `groups` in any arrangement, and goes on with the `sequence`."""
    certain = _compare(groups, sequence, given, proven)
    if certain.match is Match.HOLDS:
        return certain
    at_best = _compare(groups, sequence, given, possible)
    return certain._replace(match=Match.INCOMPARABLE) if at_best.match is Match.HOLDS else at_best


def _compare(groups: list[KeyTerm], sequence: list[KeyTerm], given: list[KeyTerm], known: Knowledge) -> KeyComparison:
    pending = [[item] for item in reversed(sequence)] + [groups]  # Each entry's keys can come in any arrangement.
    earlier: list[Term] = []
    rest = given[::-1]
    while pending:
        in_sequence = len(pending) <= len(sequence)
        wanted = [item for item in pending.pop() if not known.follows(item.term, earlier)]
        if not wanted:
            continue
        if not rest:
            # An expression can be a constant, or follow from the keys before it.
            plain = [item for item in wanted if not (known.gives_benefit_of_doubt and isinstance(item.term, Computed))]
            if plain:
                return KeyComparison(Match.ENDS_EARLY, plain[0].key, None, len(earlier))
            continue
        offered = rest.pop()
        if found := [item for item in wanted if _fits(item, offered, in_sequence, known)]:
            earlier += [offered.term, *(item.term for item in found if item.term != offered.term)]
            wanted = [item for item in wanted if item not in found]
        elif not known.follows(offered.term, earlier):
            return KeyComparison(Match.DIFFERS, wanted[0].key, offered.key, len(earlier))
        pending.append(wanted)
    return HOLDS


def _fits(required: KeyTerm, given: KeyTerm, in_sequence: bool, known: Knowledge) -> bool:
    if known.gives_benefit_of_doubt and involves_expression(required.term, given.term):
        return True
    if in_sequence and required.key.descending is not None:
        unknown = given.key.descending is None
        if not known.gives_benefit_of_doubt if unknown else given.key.descending != required.key.descending:
            return False
    return known.equal(required.term, given.term)
