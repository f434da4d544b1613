"""The code that the page carries: Pyodide, and a zip of explainer and the libraries that it imports."""

from collections.abc import Iterator
from importlib.metadata import Distribution, distribution
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, ZipInfo

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
NODE_MODULES = HERE / "node_modules"
PYODIDE = NODE_MODULES / "pyodide"
_RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip")
_BROWSER_MODULES = ("__init__", "jobs", "masking", "next_steps", "sorting", "wording")
# tqdm and filelock serve only a terminal and --key.
_LIBRARIES = ("charset-normalizer", "jinja2", "lark", "markupsafe", "tabulate")
_PACKAGE_FILES = (".py", ".lark", ".html", ".css", ".js")
# Never imported, and under other licences than the rest of Lark.
_LEFT_OUT = ("lark/__pyinstaller/", "lark/tools/")


def libraries() -> list[Distribution]:
    return [*map(distribution, _LIBRARIES)]


def files_of(library: Distribution) -> Iterator[tuple[str, Path]]:
    # Each has Python beside its compiled parts, which no browser could load.
    for file in library.files or ():
        is_needed = file.suffix in _PACKAGE_FILES or file.name == "METADATA"
        if is_needed and ".." not in file.parts and not file.as_posix().startswith(_LEFT_OUT):
            yield file.as_posix(), Path(file.locate())


def _python_files() -> Iterator[tuple[str, Path]]:
    for module in _BROWSER_MODULES:
        yield f"paste_page/{module}.py", HERE / f"{module}.py"
    for folder, name in (("explainer", "explainer"), ("grammars", "explainer/grammars")):
        for path in sorted((ROOT / folder).rglob("*")):
            if path.suffix in _PACKAGE_FILES:
                yield f"{name}/{path.relative_to(ROOT / folder).as_posix()}", path
    for library in libraries():
        yield from files_of(library)


def parts() -> dict[str, bytes]:
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name, path in _python_files():
            archive.writestr(ZipInfo(name), path.read_bytes())
    return {name: (PYODIDE / name).read_bytes() for name in _RUNTIME} | {"library.zip": packed.getvalue()}
