"""The options of a CREATE INDEX, so that it can be written again."""

import re

from explainer.ir.objects import IndexOptions
from explainer.read.ddl_syntax import Item, after, plain, words

_OPTION = re.compile(
    r""" (?:(?P<kept>(?:NOT\ )?(?:PARTITIONED|CLUSTER) | (?:LEVEL2\ )?PCTFREE\ [0-9]{1,2} | MINPCTUSED\ [0-9]{1,2}
        | (?:DIS)?ALLOW\ REVERSE\ SCANS | PAGE\ SPLIT\ (?:SYMMETRIC|HIGH|LOW) | COMPRESS\ (?:YES|NO)
        | COLLECT\ (?:(?:UN)?SAMPLED\ )?(?:DETAILED\ )?STATISTICS | (?:IN|EX)CLUDE\ NULL\ KEYS)
      | IN\ \S+ | INCLUDE\ \( )\ """,
    re.X,
)


def options_of(options: Item) -> IndexOptions | None:
    """None if any is not known, since the index could then not be made again as it is."""
    text = words(options).removesuffix("GO ").lstrip()  # Some tools end a statement with GO.
    if _OPTION.sub("", text):
        return None
    clauses = tuple(found["kept"] for found in _OPTION.finditer(text) if found["kept"])
    return IndexOptions(clauses, next(map(plain, after(options, "IN")), None))
