"""Build the paste page: python -m paste_page FILE."""

import gzip
import json
import sys
from base64 import b64encode
from collections.abc import Iterator
from importlib.metadata import files
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from jinja2 import Environment, StrictUndefined

from explainer import __version__
from explainer.output.page import standalone

_HERE = Path(__file__).resolve().parent
_ROOT = _HERE.parent
_PYODIDE = _HERE / "node_modules/pyodide"
_RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip")
# tqdm and filelock serve only a terminal and --key.
_LIBRARIES = ("charset-normalizer", "jinja2", "lark", "markupsafe", "tabulate")
_PACKAGE_FILES = (".py", ".lark", ".html", ".css", ".js")


def _python_files() -> Iterator[tuple[str, Path]]:
    yield "jobs.py", _HERE / "jobs.py"
    for folder, name in (("explainer", "explainer"), ("grammars", "explainer/grammars")):
        for path in sorted((_ROOT / folder).rglob("*")):
            if path.suffix in _PACKAGE_FILES:
                yield f"{name}/{path.relative_to(_ROOT / folder).as_posix()}", path
    # Each has Python beside its compiled parts, which no browser could load.
    for file in (file for library in _LIBRARIES for file in files(library) or ()):
        if ".." not in file.parts and (file.suffix in _PACKAGE_FILES or file.name.startswith(("LICENSE", "METADATA"))):
            yield file.as_posix(), Path(file.locate())


def _library() -> bytes:
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name, path in _python_files():
            archive.writestr(ZipInfo(name), path.read_bytes())
    return packed.getvalue()


def build() -> str:
    parts = {name: (_PYODIDE / name).read_bytes() for name in _RUNTIME} | {"library.zip": _library()}
    css = standalone.asset("page.css") + (_HERE / "page.css").read_text()
    script = "\n".join((_HERE / f"{name}.js").read_text() for name in ("python", "inputs", "page"))
    # A page in a frame is held to this policy as well as to its own. Nothing may be fetched, by either.
    policy = [
        "default-src 'none'; base-uri 'none'; form-action 'none'; frame-src blob:; worker-src blob: data:",
        f"style-src {standalone.allowed(css)} {standalone.allowed(standalone.style())}",
        f"script-src {standalone.allowed(script)} {standalone.allowed(standalone.script())} blob: 'wasm-unsafe-eval'",
    ]
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string((_HERE / "page.html").read_text())
    return template.render(
        policy="; ".join(policy),
        css=css,
        script=script,
        version=__version__,
        pyodide=json.loads((_PYODIDE / "package.json").read_text())["version"],
        texts={
            "worker": (_HERE / "worker.js").read_text(),
            "sample": (_ROOT / "samples/db2-slow-join.exfmt").read_text(),
        },
        parts={name: b64encode(gzip.compress(data, mtime=0)).decode() for name, data in parts.items()},
    )


if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(build(), "utf-8", newline="\n")
    print(f"{target}: {target.stat().st_size / 1e6:.1f} MB")
