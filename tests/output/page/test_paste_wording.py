"""The paste page names no option, command or settings file, since its user has none."""

import ast
import re

import pytest

from paste_page import jobs
from paste_page.wording import Translator
from tests.support.helpers import ROOT, sample

PACKAGE = ROOT / "explainer"
COMMANDS = "|".join(path.stem for path in (PACKAGE / "cli").glob("[a-z]*.py"))
COMMAND_LINE = re.compile(rf"(?<![\w-])--[a-z][a-z-]+|\bexplainer (?:{COMMANDS}|help)\b|\b\w+\.toml\b")
# What no job of the page runs: other commands, other formats, and the rules of `check --against`.
NOT_RUN = (
    *(f"cli/{name}.py" for name in ("arguments", "capture", "check", "git", "history", "rules")),
    *("dialects/db2/capture/", "output/manual.py", "pins/", "rules/regression/", "snapshots/"),
    *("workload/guard.py", "workload/key_file.py"),
)
# Messages that only answer an option which the page never gives, by their file and that option.
NOT_ASKED_FOR = {
    "cli/show.py": ("--focus", "--plan", "--sort"),
    "privacy/anonymizer.py": ("--anonymize",),  # About the file of --key.
    "workload/privacy.py": ("--key",),
}


def sentences(source):
    """Its strings of several words, but for docstrings. A value in an f-string reads as X."""
    nodes = [*ast.walk(ast.parse(source))]
    skipped = {node.value for node in nodes if isinstance(node, ast.Expr)}
    skipped |= {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in nodes:
        if isinstance(node, ast.Constant | ast.JoinedStr) and node not in skipped:
            parts = node.values if isinstance(node, ast.JoinedStr) else [node]
            text = "".join(str(part.value) if isinstance(part, ast.Constant) else "X" for part in parts)
            if len(text.split()) > 1:
                yield text


def leaks(texts):
    return [text for text in texts if COMMAND_LINE.search(Translator().text(text))]


def test_no_message_names_what_the_user_lacks():
    """For a new one, add a row to paste_page/wording.py, or list it above if the page cannot show it."""
    found = []
    for path in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.html")]):
        name = path.relative_to(PACKAGE).as_posix()
        if not name.startswith(NOT_RUN):
            texts = sentences(path.read_text()) if path.suffix == ".py" else re.findall(r">([^<]+)", path.read_text())
            found += [
                (name, text) for text in leaks(texts) if not any(map(text.__contains__, NOT_ASKED_FOR.get(name, ())))
            ]
    assert found == []


@pytest.mark.parametrize("message", ["try --harder", "see explainer rules", "set it in explainer.toml"])
def test_a_new_message_would_be_caught(message):
    assert leaks(sentences(f'say(f"{{file}}: {message}")')) == [f"X: {message}"]


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("if names look wrong, give --encoding", "if names look wrong, fill in Encoding of files"),
        ("And 3 more. --format sql has them all.", "And 3 more. The script has them all."),
        ("-- It is cut: see explainer\n-- check.\nRUNSTATS", "-- It is cut: see the Explain tab.\nRUNSTATS"),
        ("4 more, which --format json lists", "4 more"),
        ("SELECT 1 --topmost", "SELECT 1 --topmost"),
    ],
)
def test_a_message_gets_the_pages_words(said, shown):
    assert Translator().text(said) == shown


def test_a_pages_code_is_left_alone():
    page = "<style>a { --top: 0 }</style><p>explainer tune lists it</p><script>set('--top')</script>"
    assert Translator().page(page) == page.replace("explainer tune", "The Tune tab")


def test_the_users_own_text_is_left_alone():
    text = sample("db2-slow-join.exfmt").replace("ORDER BY O.TOTAL DESC", "ORDER BY O.TOTAL DESC --top orders", 1)
    assert "--top orders" in jobs.run("show", [], {"pasted": text}, {}).outputs["plans.html"]


@pytest.mark.parametrize("job", ["show", "tune", "diff", "share"])
def test_nothing_leaks_from_the_samples(job):
    old, new = (
        {f"{top}/{path.name}": path.read_bytes() for top in tops for path in (ROOT / "samples" / top).iterdir()}
        for tops in (["workload"], ["workload-after", "faulty", "warehouse"])
    )
    new["latin.txt"] = sample("db2-slow-join.exfmt").replace("ORDERS", "B\xdcCHER").encode("cp1252")
    outputs, messages = jobs.run(job, [], new, old)
    shown = re.sub(r"(?s)<(style|script)>.*?</\1>|--later ", "", "\n".join([*outputs.values(), *messages]))
    assert "Encoding of files" in shown
    assert COMMAND_LINE.findall(" ".join(shown.split())) == []
