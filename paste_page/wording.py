"""explainer's messages name options and commands, which this page's user lacks. Here they get the page's words."""

import re
from collections.abc import Iterable

# Each row: an option or a command, the words around it that go too, and what stands in their place. The first row
# that fits is used. The new words also go into HTML, JSON and SQL comments, so they have no quotes and no markup.
_TRANSLATIONS = (
    ("--format sql", r"{} writes [^.]*script[^.]*\.", "The script has these in running order."),
    ("--format sql", "{}", "the script"),
    ("--format json", r", which {} \w+", ""),
    ("--encoding", r"(?:give|use|pass|set) {}", "fill in Encoding of files"),
    ("--encoding", "{}", "Encoding of files"),
    ("--anonymize", "run without {}", "stop masking names"),
    ("--top", "{}", "value of top in the capture script"),
    ("explainer capture", "{}", "the capture script"),
    ("explainer check", "{}", "the Explain tab"),
    ("explainer tune", "{}", "the Tune tab"),
)
_BLANK = r"\s+(?:--\s+)?"  # A line may be wrapped there, also in an SQL comment.
_PAGE_CODE = re.compile(r"(<style>.*?</style>|<script>.*?</script>)", re.DOTALL)
_SENTENCE_START = re.compile(r"""(?:\A|[.?]\s+(?:--\s+)?|\n(?:--)?\n(?:-- )?|[>"])\Z""")


class Translator:
    def __init__(self, inputs: Iterable[bytes] = ()) -> None:
        """A term that the user's own text has, such as the SQL comment --top, is left alone wherever it stands."""
        own = b"\n".join(inputs).replace(b"\0", b"").decode("latin_1")
        self._rows = [
            (re.compile(context.format(rf"(?<![\w-]){term}(?![\w-])").replace(" ", _BLANK)), words)
            for term, context, words in _TRANSLATIONS
            if not re.search(term.replace(" ", _BLANK), own)
        ]

    def text(self, text: str) -> str:
        for pattern, words in self._rows:
            text = _replaced(pattern, words, text)
        return text

    def page(self, html: str) -> str:
        """Its policy names its style and script by their hashes, so those must not change."""
        return "".join(part if at % 2 else self.text(part) for at, part in enumerate(_PAGE_CODE.split(html)))


def _replaced(pattern: re.Pattern[str], words: str, text: str) -> str:
    def in_place(match: re.Match[str]) -> str:
        starts_sentence = _SENTENCE_START.search(text, max(0, match.start() - 20), match.start())
        return words[:1].upper() + words[1:] if starts_sentence else words

    return pattern.sub(in_place, text)
