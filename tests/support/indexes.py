"""Made-up indexes in a shorthand: `B-` descends, `+C` is an INCLUDE column, and `UPPER(A)` is an expression."""

from explainer.ir import CatalogEntry, DataObject, Index, Key, ObjectKind
from explainer.ir.actions import CreateIndex, IndexKey
from explainer.sql.expressions import Column

T = DataObject("S", "T")


def _index_key(word):
    if "(" in word:
        return IndexKey(word.partition("(")[2].rstrip(")"), False, word)
    return IndexKey(word.rstrip("-"), word.endswith("-"))


def parts(text):
    """Commas divide the parts. The keys within one may come in any order."""
    return tuple(tuple(map(_index_key, part.split())) for part in text.split(","))


def wanted(text, table=T, covered="", order="", **more):
    return CreateIndex(table, parts(text), tuple(covered.split()), order=parts(order)[0], **more)


def named(index):
    return " ".join(key.expression or (f"{key.column}-" if key.descending else key.column) for key in index.keys)


def keys(text):
    def key(word):
        name = word.strip("+-")
        return Key(name, None if "(" in name else Column(name), None if word[0] == "+" else word[-1] == "-")

    return tuple(map(key, text.split()))


def existing(text, name="OLD", table=T, **facts):
    return CatalogEntry(DataObject("S", name, ObjectKind.INDEX), index_facts=Index(table, keys(text), **facts))
