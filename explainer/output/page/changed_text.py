"""The words that differ between the old and the new version of an operator's predicates and remote statement."""

import re
from difflib import SequenceMatcher

from explainer import sql
from explainer.ir import Operator
from explainer.properties import Analysis
from explainer.wording.conditions import condition_lines

# A filter factor, an index's size and the number in ORDERS#4 can change while the predicate stays the same.
_DRIFTING = r" \(filter factor [^()]+\)(?=;|$)|;? ?the index has \S+ entries$|(?<=\w)#\d+(?=\.)"
_WORD = re.compile(rf"(?P<drifts>{_DRIFTING})|'[^']*'|\w+|\S")
_MAX_WORDS = 2000  # Matching takes quadratic time.

# A text in pieces, which are unchanged and changed by turns.
Pieces = list[str]


def texts_of(analysis: Analysis, operator: Operator) -> list[str]:
    remote = operator.ship and operator.ship.statement
    return [*condition_lines(analysis, operator, in_full=True), *([sql.one_line(remote)] if remote else [])]


def changed_spans(texts: list[str], others: list[str]) -> list[Pieces]:
    """Empty if the two say the same, in any order."""
    own, theirs = (
        [[word for word in _WORD.finditer(text) if not word["drifts"]] for text in side] for side in (texts, others)
    )
    own_words, their_words = ([tuple(word[0] for word in line) for line in side] for side in (own, theirs))
    lacking = [line for line in their_words if line not in own_words]
    if not lacking and set(own_words) <= set(their_words):
        return []
    rest = [word for line in lacking for word in line]
    return [
        [text] if words in their_words else _pieces(text, line, rest)
        for text, line, words in zip(texts, own, own_words, strict=True)
    ] or [[]]


def _pieces(text: str, words: list[re.Match[str]], others: list[str]) -> Pieces:
    if max(len(words), len(others)) > _MAX_WORDS:
        return ["", text]
    edits = SequenceMatcher(None, [word[0] for word in words], others, autojunk=False).get_opcodes()
    cuts = [0]
    for kind, start, end, _, _ in edits:
        if kind != "equal" and end > start:
            cuts += [words[start].start(), words[end - 1].end()]
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]
