"""Mask a text, keeping only what is known to be harmless."""

import re
from collections.abc import Callable, Collection

from explainer.dialects.vocabulary import Dialect
from explainer.privacy.pieces import Nature, Piece, pieces_of
from explainer.sql import tidy

MASK = "?"
_NAME = re.compile(r"""(?!0[xX]|\d[\d_]*[A-Za-z]?\Z|.*\$\$)[^'`&=;\u02b0-\u02ff\u2018-\u201f\u00ab\u00bb\u00b4]*""")
_KEYWORDS = re.compile(r"(?:[\w .:/+#*<>^?-]|,(?! \d+(?:,|\Z))|\([\w ./#*-]*\)|\(m?\Z){0,50}", re.A)
_PROSE = re.compile(r'"[^"\n]*"|\'[^\']*\'?|[\w$#@]+|[^\s.,:;()\[\]]')

Rename = Callable[[str], str]


class Masker:
    """Masks the texts of one plan. `rename`, if given, puts a stand-in for each name that is kept."""

    def __init__(
        self, dialect: Dialect, known: Collection[str], doubts_bare_names: bool, rename: Rename | None = None
    ) -> None:
        self._dialect = dialect
        self._known = known  # The words that the plan shows to be names, and not data.
        self._doubts_bare_names = doubts_bare_names  # Where a value could stand, one may have lost its quotes.
        self._rename = rename
        self._numbers: dict[str, int] = {}

    def sql(self, text: str, *, strict: bool = False, values: dict[str, str] | None = None) -> str:
        """With `strict`, or where a quote seems to be lost, only keywords and known names are kept.

        With `values`, each different literal gets a numbered marker of its own.
        """
        pieces, is_sound = pieces_of(text, self._dialect)
        parts, end = [], 0
        for piece in pieces:
            if piece.nature is Nature.LITERAL and values is not None:
                masked = values.setdefault(piece.text, f"{MASK}v{len(values) + 1}")
            else:
                masked = self._piece(piece, strict or not is_sound)
            parts += [text[end : piece.start], masked]
            end = piece.start + len(piece.text)
        masked = "".join(parts)
        return tidy(masked) if any(piece.nature is Nature.COMMENT for piece in pieces) else masked

    def _piece(self, piece: Piece, strict: bool) -> str:
        match piece.nature:
            case Nature.COMMENT | Nature.STRANGE:
                return ""
            case Nature.LITERAL:
                return MASK
            case Nature.SYNTAX if piece.text == "\\" and self._rename:
                return ""
            case Nature.SYNTAX:
                return MASK if strict and piece.text.isdecimal() else piece.text
        # Neoview prints a name in lower case without its quotes.
        name = piece.text if piece.text in self._known else piece.name
        mark = self._dialect.index_copy_mark if name.endswith(self._dialect.index_copy_mark) else ""
        name = name.removesuffix(mark)
        if name not in self._known:
            if piece.nature is Nature.CONTEXTUAL:
                return piece.text
            is_doubtful = piece.nature is Nature.DOUBTFUL and (self._doubts_bare_names or piece.text[0] == '"')
            if strict or is_doubtful or not is_name(name):
                return f'"{self._hidden(name)}"'
        return self._rename(name) + mark if self._rename and not name.startswith(MASK) else piece.text

    def _hidden(self, word: str) -> str:
        """For a word that may be a name or a value. Each gets its own number, so that the findings stay the same."""
        return f"{MASK}{self._numbers.setdefault(word, len(self._numbers) + 1)}"

    def alias(self, name: str, *, strict: bool = False) -> str:
        """A table's name in a qualifier. Db2's Q1, Q2 and so on give nothing away, and stay."""
        pattern = self._dialect.numbered_alias
        return name if pattern and pattern.fullmatch(name) else self.name(name, strict=strict)

    def name(self, name: str, *, strict: bool = False) -> str:
        if not name or self._dialect.own_name.fullmatch(name):
            return name
        if not is_name(name) or (strict and name not in self._known):
            return self._hidden(name)
        return self._rename(name) if self._rename else name

    def message(self, text: str) -> str:
        """A message of the database's, in which only the expected words and names are kept."""

        def masked(match: re.Match[str]) -> str:
            word = match[0]
            if word[0] == '"':
                return f'"{".".join(self.name(part.strip()) for part in word[1:-1].split("."))}"'
            if word.lower() in self._dialect.statistics_words and word not in self._known:
                return word
            return self.name(word) if word.isupper() and word[0] != "'" and not word[0].isdigit() else MASK

        return _PROSE.sub(masked, text)


def is_name(text: str) -> bool:
    """False for what a damaged text has put in a name's place."""
    return bool(_NAME.fullmatch(text))


def keywords(text: str) -> str:
    """A value that should be a word or a figure of the database's. A damaged text can put anything there."""
    return text if _KEYWORDS.fullmatch(text) else MASK
