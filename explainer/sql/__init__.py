"""SQL as text. `parser` reads its expressions, and `statement` what a whole statement asks for."""

from explainer.sql.lexer import (
    code_only,
    contains,
    fingerprint,
    mask_literals,
    one_line,
    opaque_spans,
    plain_template,
    template,
    tidy,
    tokens,
)

__all__ = [
    "code_only",
    "contains",
    "fingerprint",
    "mask_literals",
    "one_line",
    "opaque_spans",
    "plain_template",
    "template",
    "tidy",
    "tokens",
]
