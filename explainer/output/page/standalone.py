"""The web app in one file, which loads nothing and runs only its own script."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined

from explainer import __version__

_STYLES = ("page", "frame", "drawing", "panel", "comparison", "phone", "short_screen", "print", "traffic")
_SCRIPTS = (
    "layout",
    "drawing",
    "panel",
    "viewport",
    "selection",
    "comparison",
    "plans",
    "traffic",
    "address",
    "search",
    "print",
    "controls",
)


def asset(name: str) -> str:
    return files("explainer.output.page").joinpath(name).read_text("ascii")


def style() -> str:
    return "\n".join(asset(f"{name}.css") for name in _STYLES)


def script() -> str:
    return "\n".join(asset(f"{name}.js") for name in _SCRIPTS)


def allowed(text: str) -> str:
    """How a Content-Security-Policy names this style or script."""
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def standalone_page(**values: object) -> str:
    """page.html, filled in. Its macros see the values too."""
    environment = Environment(
        loader=FunctionLoader(asset), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}  # The default would sort the keys.
    css, code = style(), script()
    policy = f"default-src 'none'; base-uri 'none'; style-src {allowed(css)}; script-src {allowed(code)}"
    environment.globals.update(values, css=css, script=code, policy=policy, version=__version__)
    # Pure ASCII survives any redirection or mail gateway.
    return environment.get_template("page.html").render().encode("ascii", "xmlcharrefreplace").decode() + "\n"
