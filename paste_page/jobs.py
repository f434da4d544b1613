"""Runs in the browser: turns what the page asks for into command lines, and runs them on its files."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from explainer.cli.main import main
from explainer.errors import ReadError, UsageError
from explainer.read import read
from explainer.read.decoding import NOT_TEXT, decode
from explainer.read.explain_tables import is_lob_file, table_of
from explainer.workload.settings import known_encoding
from paste_page.masking import differ_only_in_stand_ins, has_stand_ins
from paste_page.next_steps import next_step
from paste_page.sorting import SETTINGS, Files, SortedFiles, is_hidden, sort_files
from paste_page.wording import Translator

Inputs = Mapping[str, bytes | str]  # By path: the bytes of a file, or text that was pasted.

# For each job its commands, each with the file name under which its output is offered.
_JOBS = {
    "show": {"plans.html": ["show", "--format=html"]},
    "tune": {"actions.txt": ["tune"], "tune.sql": ["tune", "--format=sql"]},
    "diff": {"comparison.html": ["diff", "--format=html"]},
    "share": {"masked.txt": ["show", "--format=report"]},
}
_ANONYMIZE = "--anonymize"
_NO_PLAN = 'There is no plan here. A catalog or metrics need a plan beside them: see "How to get a plan".'
_ALREADY_MASKED = "note: this text is masked already, so its names are kept as they are"


class Result(NamedTuple):
    outputs: dict[str, str]
    messages: list[str]


def run(job: str, options: Sequence[str], new: Inputs, old: Inputs, encoding: str = "") -> Result:
    """`encoding` is that of the files. Pasted text has none."""
    hides_names = _ANONYMIZE in options
    try:
        sides, common = _in_one_encoding([old, new] if job == "diff" else [new], encoding, hides_names)
    except UsageError as error:
        return Result({}, [str(error)])
    options = [*options, f"--encoding={common}"] if common else options
    if hides_names and job != "diff" and (text := _already_masked(new)):
        if job == "share":
            return Result({"masked.txt": text}, [_ALREADY_MASKED])
        if all(isinstance(data, str) for data in new.values()):  # A file's name still needs masking.
            result = run(job, [option for option in options if option != _ANONYMIZE], new, {})
            return Result(result.outputs, [_ALREADY_MASKED, *result.messages])
    found = [sort_files(side, common, hides_names) for side in sides]
    boxes = ("Old: ", "New: ") if job == "diff" else ("",)
    steps = [
        box + step
        for box, side, inputs in zip(boxes, found, sides, strict=True)
        for step in _take_next_steps(side, common, is_named=not hides_names and len(inputs) > 1)
    ]
    messages = [*steps, *(f"note: {note}" for side in found for note in side.notes)]
    if not all(side.has_plans for side in found):
        return Result({}, [*dict.fromkeys(messages if steps else [_NO_PLAN, *messages])])
    outputs, said = _run_commands(job, options, found)
    words = Translator(part for side in sides for name, data in side.items() for part in (name.encode(), data))
    return Result(
        {name: words.page(text) if name.endswith(".html") else words.text(text) for name, text in outputs.items()},
        [*dict.fromkeys([*messages, *map(words.text, said)])],
    )


def _in_one_encoding(sides: list[Inputs], encoding: str, hides_names: bool) -> tuple[list[Files], str | None]:
    """A command has one encoding for all its inputs. Beside pasted text, the files are therefore turned into UTF-8."""
    given = known_encoding(encoding) if encoding else None
    recodes = given and any(isinstance(data, str) for side in sides for data in side.values())

    def as_bytes(name: str, data: bytes | str) -> bytes:
        if isinstance(data, str):
            return data.encode(errors="replace")
        data = bytes(data)  # The browser hands over a memoryview.
        try:
            # The explain tables point into a LOB file by byte offsets.
            return decode(data, given).text.encode() if recodes and not is_lob_file(name) else data
        except ReadError as error:
            if error.message == NOT_TEXT:
                return data
            where = "A file" if hides_names else f"{name}:{error.line}"
            raise UsageError(f"{where}: {error.message}") from None

    files: list[Files] = [
        {name: as_bytes(name, data) for name, data in side.items() if not is_hidden(name)} for side in sides
    ]
    return files, "utf-8" if recodes else given


def _text_of(data: bytes | str, encoding: str | None = None) -> str:
    try:
        return decode(data if isinstance(data, str) else bytes(data), encoding).text
    except ReadError:
        return ""


def _already_masked(inputs: Inputs) -> str | None:
    """The only input's text. Several must be masked anew, since each has a TABLE_1 of its own."""
    if len(inputs) != 1 or not has_stand_ins(text := _text_of(next(iter(inputs.values())))):
        return None
    outputs, _ = _run_commands("share", [_ANONYMIZE], [SortedFiles({"text": text.encode()}, {}, {}, [])])
    return text if differ_only_in_stand_ins(text, outputs.get("masked.txt", "")) else None


def _take_next_steps(files: SortedFiles, encoding: str | None, is_named: bool) -> list[str]:
    """For each statement or error that was given in place of a plan. Those are taken out of the plans."""
    steps = []
    # Statements beside their plans need no advice.
    for name, data in [*(files.plans if files.has_plans else files.skipped).items()]:
        if (step := next_step(_text_of(data, encoding))) and not table_of(name) and not is_lob_file(name):
            reading = read(data, encoding)
            if not reading.plans and all(error.message.startswith("no plan found") for error in reading.errors):
                files.plans.pop(name, None)
                steps.append(f"{name}: {step}" if is_named else step)
    return steps


def _run_commands(job: str, options: Sequence[str], sides: list[SortedFiles]) -> Result:
    result = Result({}, [])
    with TemporaryDirectory() as folder, chdir(folder):
        # Nobody names files here, so each counts, whatever its ending. A folder's settings may say otherwise.
        Path(SETTINGS).write_text('include = ["*"]')
        arguments = _sides(*sides) if job == "diff" else _inputs(*sides)
        for name, command in _JOBS[job].items():
            with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
                main([*command, *options, *arguments])
            if out.getvalue():
                result.outputs[name] = out.getvalue()
            for line in err.getvalue().splitlines():
                result.messages.append(_with_own_name(line.removeprefix("explainer: "), sides))
    return result


def _with_own_name(message: str, sides: list[SortedFiles]) -> str:
    for prefix, files in zip(("old/", "new/") if len(sides) == 2 else ("",), sides, strict=True):
        for (folder, fact), ((name, _), *_) in files.facts.items():
            if message.startswith(usual := f"{prefix}{folder / fact.usual_name}:"):
                return f"{prefix}{name}:{message.removeprefix(usual)}"
    return message


def _write(files: Files, folder: str | Path) -> None:
    for name, data in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(data)


def _tops(files: Iterable[str]) -> list[str]:
    return [*dict.fromkeys(name.partition("/")[0] for name in files)]


def _inputs(files: SortedFiles) -> list[str]:
    """Files and folders as if they were named on the command line, and the facts among them by their options."""
    settings = [name for name in files.plans if Path(name).name == SETTINGS]
    _write(files.plans, ".")
    options = [f"--config={name}" for name in settings[:1]]
    for (folder, fact), ((name, data), *_) in files.facts.items():
        if folder == Path() and fact.option:
            _write({name: data}, ".")
            options.append(f"{fact.option}={name}")
        else:  # Under its usual name, the command finds it for the plans of that folder.
            _write({fact.usual_name: data}, folder)
    return [*options, "--", *_tops(name for name in files.plans if name not in settings)]


def _sides(old: SortedFiles, new: SortedFiles) -> list[str]:
    paths = []
    for side, files in (("old", old), ("new", new)):
        plans = {name: data for name, data in files.plans.items() if Path(name).name != SETTINGS}
        _write(plans, side)
        top = Path(tops[0]) if len(tops := _tops(plans)) == 1 else Path()
        for (folder, fact), ((_, data), *_) in files.facts.items():
            # The command looks no higher than the folder that it is given.
            place = top if folder == Path() and Path(side, top).is_dir() else folder
            if not Path(side, place, fact.usual_name).exists():
                _write({fact.usual_name: data}, Path(side, place))
        paths.append(str(Path(side, top)))
    if Path(paths[0]).is_dir() != Path(paths[1]).is_dir():
        paths = [str(Path(path).parent) if Path(path).is_file() else path for path in paths]
    return ["--", *paths]
