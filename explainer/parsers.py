"""Lark parsers, each built when an input first needs it."""

import os
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

from lark import Lark


class Builder:
    """Has a method for each rule that makes a value. Lark calls them faster than those of its own Transformer."""


_PACKAGE = Path(__file__).resolve().parent
# A wheel has the grammars inside the package, and a clone has them beside it. Code always gets those of its own tree.
_GRAMMARS = _PACKAGE / "grammars" if (_PACKAGE / "grammars").is_dir() else _PACKAGE.parent / "grammars"


class Parser:
    """A grammar of `grammars/`, with the builder that builds values while it parses."""

    def __init__(self, grammar: str, builder: Builder, *starts: str) -> None:
        self._grammar = grammar
        self._builder = builder
        self._starts = list(starts)

    def parse(self, text: str, start: str | None = None) -> Any:
        """Raises lark.UnexpectedInput."""
        return self._lark.parse(text, start)

    @cached_property
    def _lark(self) -> Lark:
        return Lark(
            (_GRAMMARS / f"{self._grammar}.lark").read_text("utf-8"),
            parser="lalr",
            start=self._starts,
            transformer=self._builder,
            cache=_cache_file(self._grammar),
        )


def _cache_file(grammar: str) -> str | bool:
    # The cache is a pickle, so it must not lie in Lark's default, the shared temporary folder.
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    if not os.path.isabs(home):
        return False
    folder = os.path.join(home, "explainer")
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
    except OSError:
        return False
    return os.path.join(folder, f"{grammar}.{sys.implementation.cache_tag}")
