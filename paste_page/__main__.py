"""Build the paste page: python -m paste_page FILE."""

import gzip
import sys
from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from explainer import __version__
from explainer.dialects.db2 import capture
from explainer.output.page import standalone
from explainer.output.style import Style
from paste_page import bundle, licences
from paste_page.bundle import HERE, ROOT

_SCRIPTS = ("python", "files", "box", "results", "sides", "guide", "page")
_TOP_STATEMENTS = 30


def _sample(source: str, name: str) -> dict[str, str]:
    path = ROOT / "samples" / source
    files = {f"{name}/{file.name}": file for file in sorted(path.iterdir())} if path.is_dir() else {name: path}
    return {name: file.read_text("utf-8") for name, file in files.items()}


def build() -> str:
    css = standalone.asset("page.css") + (HERE / "page.css").read_text()
    script = "\n".join((HERE / f"{name}.js").read_text() for name in _SCRIPTS)
    # A page in a frame is held to this policy as well as to its own. Nothing may be fetched, by either.
    policy = [
        "default-src 'none'; base-uri 'none'; form-action 'none'; worker-src blob: data:",
        f"style-src {standalone.allowed(css)} {standalone.allowed(standalone.style())}",
        f"script-src {standalone.allowed(script)} {standalone.allowed(standalone.script())} blob: 'wasm-unsafe-eval'",
    ]
    environment = Environment(loader=FileSystemLoader(HERE), autoescape=True, undefined=StrictUndefined)
    return environment.get_template("page.html").render(
        policy="; ".join(policy),
        css=css,
        script=script,
        version=__version__,
        notices=licences.notices(),
        top=_TOP_STATEMENTS,
        capture_script=capture.script("MYDB", _TOP_STATEMENTS, "time", None, None, None),
        texts={
            "worker": (HERE / "worker.js").read_text(),
            "width": Style().width,
            "samples": {
                "plan": _sample("db2-slow-join.exfmt", "sample"),
                "workload": _sample("workload", "sample"),
                "tuned": _sample("workload-after", "sample"),
            },
        },
        parts={name: b64encode(gzip.compress(data, mtime=0)).decode() for name, data in bundle.parts().items()},
    )


if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(build(), "utf-8", newline="\n")
    print(f"{target}: {target.stat().st_size / 1e6:.1f} MB")
