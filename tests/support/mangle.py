"""What tickets, mail, editors and logs do to a text."""

import csv
import html
import io
import json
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


def _csv(quoting):
    def change(text):
        out = io.StringIO()
        csv.writer(out, quoting=quoting).writerows([line] for line in text.splitlines())
        return out.getvalue()

    return change


def _boxes(line):
    if re.fullmatch(r"[\s/\\|+-]*", line):
        return line.translate(str.maketrans("-|/\\+", "─│┌┐┴"))
    return line


# Each keeps every line where it was.
HARMLESS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\r", "").replace("\n", "\r"),
    "em dashes": lambda text: re.sub(r"(?m)^[ \t]*-[- ]*", lambda ruler: ruler[0].replace("--", "\u2014"), text),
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
    "entities": html.escape,
    "entities twice": lambda text: html.escape(html.escape(text)),
    "numeric entities": lambda text: re.sub(r"[<>&'()+]", lambda mark: f"&#{ord(mark[0])};", text),
    "nbsp": lambda text: html.escape(text).replace(" ", "&nbsp;"),
    "pre": lambda text: f'<pre class="plan"><code>{html.escape(text.rstrip())}</code></pre>',
    "br": _each(lambda line: f"{html.escape(line)}<br />"),
    "csv": _csv(csv.QUOTE_ALL),
    "csv where needed": _csv(csv.QUOTE_MINIMAL),
    "json": _each(lambda line: f"  {json.dumps(line)},"),
    "box drawing": _each(_boxes),
    "form feeds": lambda text: text.replace("\n", "\n\f"),
    "wiped prompts": lambda text: text.replace("\n", "\n--More--(12%)\r             \r"),
    "coloured": _each(lambda line: f"\x1b[1;32m{line}\x1b[0m"),
    "coloured words": lambda text: re.sub("(RETURN|root|ROOT)", "\x1b[01;31m\x1b[K\\1\x1b[m\x1b[K", text),
}

# With the line that each line moves to.
MOVING = {
    "double-spaced": (_each(lambda line: f"{line}\n"), lambda line: 2 * line - 1),
    **{
        f"paged with {footer}": (_each(lambda line, footer=footer: f"{line}\n{footer}"), lambda line: 2 * line - 1)
        for footer in ("--More--", ":", "    Page 3 of 9", "plan.txt  2026-03-01  Page 3/9")
    },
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

# These may be refused, but never passed over.
HOSTILE = {
    "one line with br": lambda text: text.replace("\n", "<br>"),
    "one line": lambda text: text.replace("\n", " "),
    "one JSON string": json.dumps,
    "table cells": _each(lambda line: f"<tr><td>{line}</td></tr>"),
    "framed": _each(lambda line: f"| {line} |"),
    "suffixed": _each(lambda line: f"{line} ;;"),
    "single quotes": _each(lambda line: f"'{line}',"),
    "changing prefixes": lambda text: "".join(
        f"{('info', 'warn', 'debug')[n % 3]}: {line}\n" for n, line in enumerate(text.splitlines())
    ),
    "NULs": "\0".join,
}

WITHOUT_COLUMNS = {
    "left-stripped": _each(str.lstrip),
    "collapsed": _each(lambda line: re.sub(r"[ \t]+", " ", line)),
    "collapsed and stripped": _each(lambda line: " ".join(line.split())),
}
