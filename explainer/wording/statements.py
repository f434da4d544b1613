"""A long statement in short."""

from explainer import sql
from explainer.wording.text import shortened

_CLAUSES = ("SELECT", "FROM", "WHERE")


def abridged(statement: str, length: int) -> str:
    """The select list gives way first, and then the tables, since the WHERE clause says most about the plan."""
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
        parts[index] = _at_a_blank(parts[index], max(least, len(parts[index]) - excess))
    return _at_a_blank(" ".join(filter(None, parts)), length)


def _at_a_blank(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    head = text[: length - 3].rpartition(" ")[0]
    return f"{head} ..." if len(head) > length // 2 else shortened(text, length)
