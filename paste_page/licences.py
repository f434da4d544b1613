"""The licence notices of the bundled code, read from its packages when the page is built."""

import json
import re
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from paste_page import bundle
from paste_page.bundle import NODE_MODULES, PYODIDE

# Pyodide's package does not say what is linked into its WebAssembly, and has no licence texts. So this lists them,
# each with the SPDX id of its licence and its home. The list was made from this version's symbols and build flags.
# Its liblzma, 5.2.2, is in the public domain.
_LISTED_FOR_PYODIDE = "314.0.8"
_LINKED = (
    ("bzip2", "bzip2-1.0.6", "sourceware.org/bzip2"),
    ("Emscripten", "MIT", "github.com/emscripten-core/emscripten"),
    ("Expat", "MIT", "github.com/libexpat/libexpat"),
    ("HACL*", "MIT", "github.com/hacl-star/hacl-star"),
    ("Hiwire", "MPL-2.0", "github.com/pyodide/hiwire"),
    ("libffi", "MIT", "github.com/libffi/libffi"),
    ("LLVM's runtime libraries", "Apache-2.0 WITH LLVM-exception", "llvm.org"),
    ("MiniLZ4", "MIT", "github.com/pierrec/node-lz4"),
    ("mpdecimal", "BSD-2-Clause", "www.bytereef.org/mpdecimal"),
    ("musl", "MIT", "musl.libc.org"),
    ("SQLite", "blessing", "sqlite.org"),
    ("Unicode Character Database", "Unicode-3.0", "www.unicode.org/ucd"),
    ("zlib", "Zlib", "zlib.net"),
    ("Zstandard", "BSD-3-Clause", "github.com/facebook/zstd"),
)
_LICENCE_FILE = re.compile(r"LICEN[CS]E|COPYING|NOTICE", re.IGNORECASE)
_COPYRIGHT = re.compile(r"copyright:? +(?:\(c\)|\d{4})", re.IGNORECASE)
_COMMENT_OR_DOCSTRING = re.compile(r'(?:^[ \t]*#.*\n)+|"""(?s:.*?)"""', re.MULTILINE)


class MissingLicenceError(Exception):
    pass


class Notice(NamedTuple):
    title: str
    text: str


def notices() -> list[Notice]:
    return [*map(of_library, bundle.libraries()), *_of_pyodide(), *_of_python(), *_of_linked_code()]


def of_library(library: Distribution) -> Notice:
    title = f"{library.name} {library.version}"
    text = _licence_files(title, (Path(file.locate()) for file in library.files or () if file.suffix != ".py"))
    sources = ((name, path.read_text("utf-8")) for name, path in bundle.files_of(library) if name.endswith(".py"))
    return Notice(title, "\n\n".join([text, *_notices_in_sources(sources)]))


def _licence_files(package: str, paths: Iterable[Path]) -> str:
    text = "\n\n".join(path.read_text("utf-8") for path in sorted(paths) if _LICENCE_FILE.match(path.name)).strip()
    if not text:
        raise MissingLicenceError(f"{package} has no licence file, and so cannot be bundled")
    return text


def _notices_in_sources(sources: Iterable[tuple[str, str]]) -> list[str]:
    """Code that a package took from elsewhere has its notice in a comment."""
    files = defaultdict(list)
    for name, source in sources:
        for block in _COMMENT_OR_DOCSTRING.findall(source) if _COPYRIGHT.search(source) else ():
            if _COPYRIGHT.search(block):
                files[block.strip('"\n')].append(name)
    return [f"In {', '.join(names)}:\n{block}" for block, names in files.items()]


def _json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8"))


def _standard_text(licence: str) -> str:
    path = NODE_MODULES / f"spdx-license-list/licenses/{licence.partition(' WITH ')[0]}.json"
    if not path.is_file():
        raise MissingLicenceError(f"the SPDX list has no text of the licence {licence}")
    return str(_json(path)["licenseText"])


def _of_pyodide() -> Iterator[Notice]:
    package = _json(PYODIDE / "package.json")
    if package["version"] != _LISTED_FOR_PYODIDE:
        raise MissingLicenceError(f"check what Pyodide {package['version']} links in, and update {__name__}")
    source = f"Its source is at {package['homepage']}."
    yield Notice(f"Pyodide {package['version']}", f"{source}\n\n{_standard_text(package['license'])}")
    for path in map(Path, _json(PYODIDE / "pyodide.mjs.map")["sources"]):
        if "vendor" in path.parts:
            yield Notice(f"{path.stem}, in Pyodide", _licence_files(path.stem, (NODE_MODULES / path.stem).glob("*")))


def _of_python() -> Iterator[Notice]:
    """Pyodide leaves out Python's LICENSE.txt, so that comes from the Python that builds the page."""
    version = _json(PYODIDE / "pyodide-lock.json")["info"]["python"]
    licence = _licence_files("Python", Path(sysconfig.get_path("stdlib")).glob("*.txt"))
    yield Notice(f"Python {version}", licence)
    with ZipFile(PYODIDE / "python_stdlib.zip") as library:
        sources = [(name, library.read(name).decode()) for name in library.namelist() if name.endswith(".py")]
    yield Notice("Python's standard library", "\n\n".join(_notices_in_sources(sources)))
    strings = re.findall(rb"[\n -~]{30,}", (PYODIDE / "pyodide.asm.wasm").read_bytes())
    lines = (line.strip() for string in strings for line in string.decode().splitlines() if _COPYRIGHT.search(line))
    more = f"Python's C code has more, at https://docs.python.org/release/{version}/license.html"
    yield Notice("Copyright lines in Pyodide's WebAssembly", "\n".join([*dict.fromkeys(lines), "", more]))


def _of_linked_code() -> Iterator[Notice]:
    for name, licence, home in _LINKED:
        source = f"Its source and its copyright holders are at https://{home}. The standard text of {licence}:"
        yield Notice(f"{name}, in Pyodide", f"{source}\n\n{_standard_text(licence)}")
