"""Put a consistent stand-in for every name."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import PurePath

from explainer.dialects import DIALECTS
from explainer.dialects.vocabulary import UNKNOWN_OPERATOR
from explainer.ir import Plan
from explainer.privacy.names import NameKind, known_names
from explainer.privacy.redaction import Redaction

KEY_VERSION = 1
_STAND_IN = re.compile(r"[A-Za-z0-9_.]+")
_ENDINGS = (".exfmt", ".explain", ".expln", ".txt", ".log", ".csv")
_WORD = re.compile(r"(?<![\w$#@])[\w$#@]+")
# What explainer's own messages are made of: ordinary words, numbers, and these few in capitals.
_OWN_WORDS = re.compile(
    r"[A-Z]?[a-z]+|\d+|[Dd]b2\w*|UTF|MiB|SQL|MX|EXPLAIN(?:_[A-Z]+)?|PLAN|FOR|ERROR|DESCRIPTION|HEAD|I|O"
)
_BEFORE_NUMBERS = frozenset(
    {
        "above",
        "and",
        "at",
        "error",
        "from",
        "has",
        "id",
        "in",
        "inputs",
        "is",
        "line",
        "lines",
        "none",
        "number",
        "of",
        "operator",
        "over",
        "plan",
        "skips",
        "than",
        "the",
        "to",
        "version",
    }
)


class Anonymizer:
    """One name always gets one stand-in, whatever it names. A key from an earlier run keeps them the same."""

    def __init__(self, key: dict[str, object] | None = None) -> None:
        names, files = _read_key(key) if key is not None else ({}, {})
        self._names = {original: stand_in for stand_in, original in names.items()}
        self._files = {original: stand_in for stand_in, original in files.items()}
        self._taken = {*names, *(name.partition(".")[0] for name in files), *self._names}
        self._counts: Counter[str] = Counter()

    def __len__(self) -> int:
        return len(self._names) + len(self._files)

    def key(self) -> dict[str, object]:
        """The content of the key file: for each stand-in, the real name."""
        names, files = ({new: old for old, new in mapping.items()} for mapping in (self._names, self._files))
        return {"version": KEY_VERSION, "names": names, "files": files}

    def plan(self, plan: Plan) -> Plan:
        """Redacted, and with every name replaced."""
        kinds = known_names(plan)
        self._taken.update(kinds)
        dialect = DIALECTS[plan.dialect]

        def rename(name: str) -> str:
            if name not in self._names:
                # A name that the database made up must stay one, since such names are not compared.
                is_generated = dialect.generated_name and dialect.generated_name.fullmatch(name)
                pattern = "SQL{:015}" if is_generated else f"{kinds.get(name, NameKind.NAME).upper()}_{{}}"
                self._names[name] = self._unused(pattern)
            return self._names[name]

        masked = Redaction(plan, kinds, rename).result()
        operators = {
            id: replace(operator, name=rename(operator.name))
            if operator.name in kinds and dialect.lookup(operator.name) is UNKNOWN_OPERATOR
            else operator
            for id, operator in masked.operators.items()
        }
        caveats = tuple(caveat._replace(message=self.message(caveat.message)) for caveat in masked.caveats)
        return replace(masked, operators=operators, caveats=caveats)

    def file(self, name: str) -> str:
        if name.startswith("<") and name.endswith(">"):
            return name  # Standard input.
        if name not in self._files:
            ending = PurePath(name).suffix.lower()
            stand_in = self._unused(f"{NameKind.FILE.upper()}_{{}}")
            self._files[name] = stand_in + ending if ending in _ENDINGS else stand_in
        return self._files[name]

    def message(self, text: str) -> str:
        """One of explainer's own messages, which may quote an input that could not be read."""

        def masked(match: re.Match[str]) -> str:
            word = match[0]
            is_operator = any(dialect.lookup(word) is not UNKNOWN_OPERATOR for dialect in DIALECTS.values())
            is_own = _OWN_WORDS.fullmatch(word) and (word.isdigit() or not _is_quoted(match))
            if word in self._names or not (is_operator or is_own):
                if word not in self._names:
                    self._names[word] = self._unused(f"{NameKind.NAME.upper()}_{{}}")
                return self._names[word]
            return word

        files = sorted((name for name in self._files if name in text), key=len, reverse=True)
        parts = re.split(f"(?<!\\w)({'|'.join(map(re.escape, files))})(?!\\w)", text) if files else [text]
        return "".join(self._files[part] if index % 2 else _WORD.sub(masked, part) for index, part in enumerate(parts))

    def _unused(self, pattern: str) -> str:
        while True:
            self._counts[pattern] += 1
            if (stand_in := pattern.format(self._counts[pattern])) not in self._taken:
                self._taken.add(stand_in)
                return stand_in


def _is_quoted(word: re.Match[str]) -> bool:
    """Whether it stands where messages put an operator's or an object's name, in whatever case that is."""
    before, after = word.string[: word.start()], word.string[word.end() :]
    is_dotted = re.search(r"\w\.\Z", before) or re.match(r"\.\w", after)
    return bool(is_dotted or (re.match(r" \d+\b(?![,.]\d)| on line ", after) and word[0] not in _BEFORE_NUMBERS))


def _read_key(key: object) -> tuple[dict[str, str], dict[str, str]]:
    if not isinstance(key, dict) or key.get("version") != KEY_VERSION:
        raise ValueError(f"this is not a key file from --anonymize (format version {KEY_VERSION})")
    names, files = key.get("names"), key.get("files")
    if not isinstance(names, dict) or not isinstance(files, dict):
        raise ValueError("a key file needs the JSON objects 'names' and 'files'")
    if not all(_STAND_IN.fullmatch(new) and isinstance(old, str) for new, old in (names | files).items()):
        raise ValueError("each entry of a key file must map a stand-in, such as TABLE_1, to a name")
    return names, files
