"""A web page in one file, which runs no script and loads nothing but its own."""

from base64 import b64encode
from collections.abc import Iterable
from functools import partial
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined

from explainer import __version__


def assets(folder: str, names: Iterable[str]) -> str:
    return "\n".join(map(partial(_asset, folder), names))


def standalone_page(folder: str, css: str, script: str, **values: object) -> str:
    """The folder's page.html, filled in. Its macros see the values too."""
    loader = FunctionLoader(partial(_asset, folder))
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}  # The default would sort the keys.
    policy = f"default-src 'none'; base-uri 'none'; style-src {_hash(css)}; script-src {_hash(script)}"
    environment.globals.update(values, css=css, script=script, policy=policy, version=__version__)
    # Pure ASCII survives any redirection or mail gateway.
    return environment.get_template("page.html").render().encode("ascii", "xmlcharrefreplace").decode() + "\n"


def _asset(folder: str, name: str) -> str:
    return files("explainer.output").joinpath(folder, name).read_text("ascii")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
