"""Take off the quotes that CSV and JSON put around each line."""

import json
import re
from itertools import groupby

_QUOTED = re.compile(r'[ \t\[]*"(.*)"[,\] \t]*')
_OF_A_PLAN = re.compile(r"RETURN|LC +RC +OP|SEQ_NO|SEQ_NUM|\d +root |Estimated Cost =")
# CSV can quote only the lines that are empty or hold a comma or a quote.
_FIELD = re.compile(r'"(?="$|.*[,"].)((?>(?:[^"]+|"")*))"')
# A quoted name of SQL starts like none of these.
_SURE_FIELD = re.compile(r'"(?:"$|[ \t]|>>|\+>|SQL>|\w+ (?:\.{3}|={3}))')
_SHORTEST_RUN = 3


def strip_quotes(lines: list[str]) -> list[str]:
    is_csv = any(_SURE_FIELD.match(line) and _FIELD.fullmatch(line) for line in lines)
    plain: list[str] = []
    for quoted, group in groupby(lines, lambda line: not line.strip() or bool(_QUOTED.fullmatch(line))):
        run = list(group)
        if quoted and sum(map(bool, run)) >= _SHORTEST_RUN and any(map(_OF_A_PLAN.search, run)):
            plain.extend(_unquoted([match[1] if (match := _QUOTED.fullmatch(line)) else "" for line in run]))
        elif is_csv:
            plain.extend(field[1].replace('""', '"') if (field := _FIELD.fullmatch(line)) else line for line in run)
        else:
            plain.extend(run)
    return plain


def _unquoted(run: list[str]) -> list[str]:
    try:
        return [json.loads(f'"{line}"').rstrip("\r\n") for line in run]
    except ValueError:
        is_csv = not any('"' in line.replace('""', "") for line in run)
        return [line.replace('""', '"') for line in run] if is_csv else run
