"""What DDL says of database partitions: a table's distribution key, its replicas, and a partition group's size."""

import re

from explainer.ir.objects import TableDistribution
from explainer.read.ddl_syntax import Item, Name, after, plain, word, words


def distribution_of(options: Item) -> TableDistribution | None:
    """From the options of CREATE or ALTER TABLE."""
    text = words(options)
    if re.search(" (REPLICATED|DISTRIBUTE BY REPLICATION) ", text):
        return TableDistribution(is_replicated=True)
    for listed in after(options, r"(DISTRIBUTE BY( HASH)?|(PARTITIONING|DISTRIBUTION) KEY)(?= \()")[:1]:
        return TableDistribution(tuple(plain(item[0]) for item in listed if item))
    return TableDistribution() if " DISTRIBUTE BY RANDOM " in text else None


def copied_table(options: Item) -> Name | None:
    """The first table in the query of a materialized query table."""
    for query in after(options, r"AS(?= \()")[:1]:
        if source := next(filter(None, (after(item, "FROM") for item in query)), None):
            is_qualified = source[2:] and source[1] == "."
            return Name(plain(source[0]).rstrip(), plain(source[2])) if is_qualified else Name("", plain(source[0]))
    return None


def partition_count(options: Item) -> int | None:
    """Of `ON DBPARTITIONNUMS (0, 2 TO 5)`."""
    listed = next((piece for piece in options if isinstance(piece, list)), [])
    ranges = [[int(piece[:6]) for piece in map(word, item) if piece.isascii() and piece.isdigit()] for item in listed]
    return sum(ends[-1] - ends[0] + 1 for ends in ranges if ends) or None
