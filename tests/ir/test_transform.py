from typing import NamedTuple

from explainer.ir.transform import transform
from explainer.ir.values import Keyword, Name, Sql


class Record(NamedTuple):
    word: Keyword
    names: tuple[Name, ...]
    text: Sql | None
    new_field: str
    number: int


def test_each_string_comes_with_what_its_field_declares():
    record = Record("w", ("a", "b"), "t", "n", 3)
    result = transform({1: [record]}, lambda text, holds: f"{text}:{holds and holds.name}", {})
    assert result == {1: [Record("w:KEYWORD", ("a:NAME", "b:NAME"), "t:SQL", "n:None", 3)]}
