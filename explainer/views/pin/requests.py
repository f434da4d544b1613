"""The elements of a Db2 guideline, and their XML."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

# Without a star, no name can close the SQL comment or open another.
_ENTITIES = {"'": "&apos;", "*": "&#42;"}
_DEEPEST_INDENT = 30


@dataclass(eq=False, repr=False)
class Request:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: "list[Request]" = field(default_factory=list)


def xml_lines(top: Request, depth: int = 0) -> Iterator[str]:
    pending: list[tuple[Request | str, int]] = [(top, depth)]
    while pending:
        item, depth = pending.pop()
        indent = "  " * min(depth, _DEEPEST_INDENT)
        if isinstance(item, str):
            yield f"{indent}</{item}>"
            continue
        attributes = "".join(f" {name}='{escape(value, _ENTITIES)}'" for name, value in item.attributes.items())
        yield f"{indent}<{item.tag}{attributes}{'>' if item.children else '/>'}"
        if item.children:
            pending.append((item.tag, depth))
            pending.extend((child, depth + 1) for child in reversed(item.children))
