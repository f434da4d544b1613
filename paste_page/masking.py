"""Knows text whose names are masked already. Masking it again would turn TABLE_1 into TABLE_3."""

import re
from collections import Counter

from explainer.privacy.names import NameKind

_STAND_IN = re.compile(rf"\b(?:(?:{'|'.join(kind.upper() for kind in NameKind)})_\d{{1,5}}|SQL0{{10}}\d{{5}})\b")
_WORD = re.compile(r"[^\s|/\\+-]+")  # Not the lines of a graph, which move with the length of the names.


def has_stand_ins(text: str) -> bool:
    return bool(_STAND_IN.search(text))


def differ_only_in_stand_ins(text: str, masked: str) -> bool:
    """The masking itself is the judge: if it changed or dropped any other word, the text was not safe."""
    before, after = (Counter(_WORD.findall(_STAND_IN.sub("_", each))) for each in (text, masked))
    return before == after
