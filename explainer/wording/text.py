"""Numbers and lists as people read them."""

from collections.abc import Sequence

_SUFFIXES = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "K"))


def short_number(value: float | None) -> str:
    """0.28, 900, 1.2M."""
    if value is None:
        return ""
    rounded = float(f"{value:.3g}")
    if 1e4 <= rounded < 1e15:
        size, suffix = next(pair for pair in _SUFFIXES if rounded >= pair[0])
        return f"{rounded / size:g}{suffix}"
    return f"{value:.0f}" if 100 <= value < 1e4 else f"{rounded:g}"


def long_number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e15 else f"{value:.3g}"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.3g}ms"
    return f"{seconds:.3g}s" if seconds < 100 else f"{seconds:,.0f}s"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def fraction(share: float) -> str:
    """What a predicate keeps: `37%`, `0.047%`, `1 in 135K`."""
    if 0 < share < 1e-4:
        return f"1 in {short_number(1 / share)}"
    return f"{share * 100:.2g}%" if share < 0.995 else "all"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 4) -> str:
    """`a, b and c`, or `a, b, c and 7 more`."""
    shown = [*items[: most - 1], f"{len(items) - most + 1:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3].rstrip()}..."
