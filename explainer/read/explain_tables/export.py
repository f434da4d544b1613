"""The files of one export to plans."""

from collections.abc import Mapping
from dataclasses import replace

from explainer.errors import ReadError
from explainer.ir import Caveat
from explainer.read import Reading
from explainer.read.decoding import guess_notices
from explainer.read.delimited import Delimited, decimal_mark, reads_either_way
from explainer.read.explain_tables import TABLES, table_of
from explainer.read.explain_tables.files import figures_in, fill_in_lobs, read_table
from explainer.read.explain_tables.plans import read_tables
from explainer.read.explain_tables.rows import ExplainTable

# What SQL clients stop at unless they are told otherwise.
_ROW_LIMITS = (100, 200, 500, 1000, 5000, 10_000, 50_000)


def read_export(files: Mapping[str, bytes], encoding: str | None = None) -> Reading:
    """`files` holds the bytes of each file by its name. Never raises."""
    tables: dict[str, ExplainTable] = {}
    sources: dict[str, Delimited] = {}
    endings: dict[str, bytes] = {}
    try:
        for file, data in files.items():
            name = table_of(file)
            if name in tables:
                raise ReadError(f"this folder has two files for {name}; give each export a folder of its own")
            if name in TABLES:
                table, sources[name] = read_table(name, data, encoding)
                fill_in_lobs(table, files, encoding)
                tables[name] = table._replace(at_row_limit=len(table.rows) in _ROW_LIMITS)
                endings[name] = data[-2:].rstrip(b"\0")[-1:]
        _require_last_figures(endings)
    except ReadError as error:
        return Reading([], [error], [])
    doubt = _settle_decimal_mark(tables, sources)
    reading = read_tables(tables)
    if doubt:
        reading.plans[:] = (replace(plan, caveats=(*plan.caveats, Caveat(doubt, plan.line))) for plan in reading.plans)
    if any(source.guessed for source in sources.values()):
        reading.notices.extend(guess_notices(reading.plans))
    return reading


def _settle_decimal_mark(tables: Mapping[str, ExplainTable], sources: Mapping[str, Delimited]) -> str | None:
    """A file without a fraction of its own follows the others. Returns what is left in doubt."""
    marks = {name: decimal_mark(figure for _, figure in figures_in(table)) for name, table in tables.items()}
    doubt = None
    for name, table in tables.items():
        delimiter = sources[name].delimiter
        # A file that a spreadsheet saved again has that program's delimiter, and its numbers.
        alike = {mark for other, mark in marks.items() if mark and sources[other].delimiter == delimiter}
        mark = marks[name] or (alike.pop() if len(alike) == 1 else None)
        is_comma = mark == "," if mark else delimiter == ";"
        table.rows[:] = (row._replace(decimal_comma=is_comma) for row in table.rows)
        if not mark and (row := next((row for row, figure in figures_in(table) if reads_either_way(figure)), None)):
            doubt = doubt or (
                f"a figure on line {row.line} of {name} may be a thousand times off, since nothing shows whether its "
                "separator is a decimal point; export it without thousands separators"
            )
    return doubt


def _require_last_figures(endings: Mapping[str, bytes]) -> None:
    """One tool wrote the files. If it closed the others' last lines, one that stops in a figure has lost digits."""
    unclosed = [name for name, last in endings.items() if last not in b"\r\n"]
    if len(unclosed) == 1 < len(endings) and endings[unclosed[0]] in b"0123456789.":
        raise ReadError(
            f"incomplete export: {unclosed[0]} seems cut off in a figure; its last line has no line end, "
            "and those of the other files have"
        )
