"""What tickets, mail, editors and logs do to a text."""

import re


def _each(change):
    return lambda text: "".join(f"{change(line)}\n" for line in text.splitlines())


def _to_tabs(width):
    def change(line):
        line = line.expandtabs(width)
        pieces = (line[start : start + width] for start in range(0, len(line), width))
        return "".join(re.sub("  +$", "\t", piece) if len(piece) == width else piece for piece in pieces)

    return _each(change)


def _timestamps(text):
    return "".join(
        f"2026-03-01T10:{n // 60 % 60:02}:{n % 60:02}.1234567Z {line}\n" for n, line in enumerate(text.splitlines())
    )


# Each keeps every line where it was.
HARMLESS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\r", "").replace("\n", "\r"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "windows-1252": lambda text: f"{text}\nGr\xfc\xdfe \u2013 10 \u20ac\n".encode("cp1252", "replace"),
    "no final newline": str.rstrip,
    "tabs to 4": lambda text: text.expandtabs(4),
    "tabs to 8": lambda text: text.expandtabs(8),
    "tabs replaced": lambda text: text.replace("\t", "    "),
    "blanks to tabs at 8": _to_tabs(8),
    "blanks to tabs at 4": _to_tabs(4),
    "4 blanks replaced": lambda text: text.replace("    ", "\t"),
    "8 blanks replaced": lambda text: text.replace(" " * 8, "\t"),
    "trailing blanks gone": _each(str.rstrip),
    "trailing blanks added": _each(lambda line: line.ljust(90)),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "indented": _each(lambda line: f"    {line}"),
    "indented by a tab": _each(lambda line: f"\t{line}"),
    "quoted": _each(lambda line: f"> {line}".rstrip()),
    "quoted twice": _each(lambda line: f"> > {line}"),
    "quoted tightly": _each(lambda line: f">{line}"),
    "commented": _each(lambda line: f"-- {line}".rstrip()),
    "timestamps": _timestamps,
    "line numbers": lambda text: "".join(f"[{n:>2}] {line}\n" for n, line in enumerate(text.splitlines())),
    "log of a job": lambda text: _each(lambda line: f"build\tRun explain\t{line}")(_timestamps(text)),
    "coloured": _each(lambda line: f"\x1b[1;32m{line}\x1b[0m"),
    "coloured words": lambda text: re.sub("(RETURN|root|ROOT)", "\x1b[01;31m\x1b[K\\1\x1b[m\x1b[K", text),
}

# With the line that each line moves to.
MOVING = {
    "double-spaced": (_each(lambda line: f"{line}\n"), lambda line: 2 * line - 1),
    "fenced": (
        lambda text: f"Why is this slow?\n\n```text\n{text.rstrip()}\n```\n\nThanks, 1 more thing\n",
        lambda line: line + 3,
    ),
    "quoted in a mail": (
        lambda text: f"You wrote:\n{HARMLESS['quoted'](text)}\nLooks fine to me.\n",
        lambda line: line + 1,
    ),
    "quoted and double-spaced": (_each(lambda line: f"> {line}\n>"), lambda line: 2 * line - 1),
}

WITHOUT_COLUMNS = {
    "left-stripped": _each(str.lstrip),
    "collapsed": _each(lambda line: re.sub(r"[ \t]+", " ", line)),
    "collapsed and stripped": _each(lambda line: " ".join(line.split())),
}
