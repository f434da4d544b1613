"""Ways to list findings. Each module has `write(report, colour)`."""

from importlib import import_module

from explainer.reports.report import Report

FORMATS = ("text", "concise", "json", "github", "sarif")


def write_report(report: Report, format: str, colour: bool = False) -> str:
    return str(import_module(f"explainer.reports.{format}").write(report, colour))
