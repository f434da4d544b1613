"""Which database each plan comes from. What is known of a table in one database says nothing about another."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from explainer.dialects import DIALECTS


class Database(NamedTuple):
    dialect: str
    name: str = ""  # As the report prints it. Empty where the text does not.
    catalog: str = ""  # The file of its catalog. Catalogs that agree on their common tables share one name.


def identify(shown: Sequence[Database]) -> list[Database]:
    """A plan that lacks the name or the catalog belongs to the one database that fits what it does show."""

    def completes(full: Database, part: Database) -> bool:
        return all(own in ("", theirs) for own, theirs in zip(part, full, strict=True))

    distinct = set(shown)
    fullest = [one for one in distinct if not any(other != one and completes(other, one) for other in distinct)]
    fitting = {one: [full for full in fullest if completes(full, one)] for one in distinct}
    return [fitting[one][0] if len(fitting[one]) == 1 else one for one in shown]


def is_unknown(database: Database, among: Iterable[Database]) -> bool:
    """Whether it has no name where others of its product have one, so that its plans may be of any of those."""
    return not database.name and any(other.name and other.dialect == database.dialect for other in among)


def titles(databases: Sequence[Database]) -> dict[Database, str]:
    """The shortest title that distinguishes each from the others."""
    names = {
        one: "an unnamed database" if is_unknown(one, databases) else one.name or DIALECTS[one.dialect].title
        for one in databases
    }
    uses = Counter(names.values())
    return {one: name if uses[name] == 1 else f"{name} ({one.catalog or 'no catalog'})" for one, name in names.items()}
