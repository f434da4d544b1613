"""What the printers of both databases need."""


def exact(value: float) -> str:
    """As C's %g prints it, unless that would lose digits."""
    short = f"{value:g}"
    return short if float(short) == value else repr(value).removesuffix(".0")


def whole(value: float) -> str:
    """A count, without an exponent."""
    return repr(value).removesuffix(".0")


def heading(title: str, indent: str = "") -> list[str]:
    """db2exfmt leaves the colon without a dash."""
    return [f"{indent}{title}:", indent + "-" * len(title)]


def labelled(label: str, value: object, tabs: int) -> str:
    """The value stands at the fourth tab stop after the indent."""
    text = f"{label}: "
    return "\t" * tabs + text + "\t" * max(4 - len(text) // 8, 1) + str(value)
