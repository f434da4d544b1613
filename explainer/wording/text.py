"""Numbers, lists and long statements as people read them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from explainer import sql
from explainer.ascii import printable

_SMALLEST_PRINTED = 0.0001
NEARLY_ALL = 0.995  # What rounds to 100%.
_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "K"))


def short_number(value: float | None) -> str:
    """0.28, 900, 1.2M, 3.2B."""
    if value is None:
        return ""
    if 0 < value < _SMALLEST_PRINTED:
        return f"<{_SMALLEST_PRINTED}"
    rounded = float(f"{value:.3g}")
    if 1e4 <= rounded < 1e15:
        size, suffix = next(pair for pair in _SUFFIXES if rounded >= pair[0])
        return f"{rounded / size:g}{suffix}"
    return f"{value:.0f}" if 100 <= value < 1e4 else f"{rounded:g}"


def long_number(value: float) -> str:
    if 0 < value < _SMALLEST_PRINTED:
        return f"under {_SMALLEST_PRINTED}"
    return f"{value:,.0f}" if 100 <= value < 1e15 else f"{value:.3g}"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.3g}ms"
    return f"{seconds:.3g}s" if seconds < 100 else f"{seconds:,.0f}s"


def percent(value: float) -> str:
    return "<1%" if 0 < value <= 0.005 else f"{value:.0%}"


def growth(old: float, new: float) -> str:
    """The change in brackets, to follow a figure: `(+25%)`, `(750x lower)`. Empty if there is none."""
    if not old or not new:
        return ""
    if new >= 10 * old:
        return f" ({new / old:,.0f}x higher)"
    if abs(new / old - 1) < 0.005:
        return ""
    return f" ({old / new:,.0f}x lower)" if old >= 10 * new else f" ({new / old - 1:+,.0%})"


def filter_factor_text(value: float) -> str:
    """The fraction of the rows that satisfy a predicate: `37%`, `0.047%`, `1 in 135K`."""
    if 0 < value < 1e-14:
        return "near 0"
    if 0 < value < 1e-4:
        return f"1 in {short_number(1 / value)}"
    return f"{value * 100:.2g}%" if value < NEARLY_ALL else "100%"


def as_sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 4) -> str:
    """`a, b and c`, or `a, b, c and 7 more`."""
    shown = [*items[: most - 1], f"{len(items) - most + 1:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3].rstrip()}..."


_CLAUSES = ("SELECT", "FROM", "WHERE")


def abridged(statement: str, length: int) -> str:
    """Shorten the select list first, then the FROM clause, since the WHERE clause says most about the plan."""
    if len(statement) <= length:
        return statement
    starts: list[int] = []
    depth = 0
    for token in sql.tokens(statement):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 0 and len(starts) < len(_CLAUSES) and token[0].upper() == _CLAUSES[len(starts)]:
            starts.append(token.start())
    parts = [statement[start:end].strip() for start, end in zip([0, *starts], [*starts, None], strict=True)]
    for index, least in zip(range(len(parts) - 1), (length // 8, length // 12, length // 3), strict=False):
        excess = sum(len(part) + 1 for part in parts) - length
        parts[index] = _cut_between_words(parts[index], max(least, len(parts[index]) - excess))
    return _cut_between_words(" ".join(filter(None, parts)), length)


def _cut_between_words(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    head = text[: length - 3].rpartition(" ")[0]
    return f"{head} ..." if len(head) > length // 2 else shortened(text, length)


def location(file: str | None, line: int | None) -> str:
    if file is None:
        return f"line {line}"
    return f"{printable(file)}:{line}" if line else printable(file)


def telling_names(places: Sequence[tuple[str | None, int]]) -> list[str]:
    """The shortest unique name for each file and line: the file's stem, if that is enough."""
    uses = Counter(file for file, _ in places)
    stems = Counter(PurePath(file).stem for file in uses if file)

    def name(file: str | None, line: int) -> str:
        short = file and (PurePath(file).stem if stems[PurePath(file).stem] == 1 else file)
        return location(short, line if uses[file] > 1 or not file else None)

    return [name(*place) for place in places]


def rough_number(value: float) -> str:
    """Two significant digits, for a figure that explainer estimates itself."""
    return f"{float(f'{value:.2g}'):,.0f}"


def three_digits(value: float) -> str:
    return long_number(float(f"{value:.3g}"))


def span(seconds: float) -> str:
    """`40 ms`, `12 minutes`, `2.1 hours`."""
    units = ((172_800, 86_400, "days"), (5400, 3600, "hours"), (120, 60, "minutes"), (0.9995, 1, "s"), (0, 1e-3, "ms"))
    size, unit = next((size, unit) for least, size, unit in units if seconds >= least)
    value = seconds / size
    return f"{value:,.0f} {unit}" if value >= 10 else f"{max(value, 0.001) if value else 0:.2g} {unit}"


def byte_size(count: float) -> str:
    """`340 KB`, `9.2 GB`. As in Db2, a KB is 1,024 bytes."""
    power = next((power for power in (4, 3, 2) if count >= 1000 * 1024 ** (power - 1)), 1)
    value = max(count / 1024**power, 0.1) if count else 0
    return f"{rough_number(value) if value >= 10 else f'{value:.2g}'} {'KMGT'[power - 1]}B"
