"""`report.html`: one file that needs nothing else, and whose templates the studio shares."""

from functools import cache
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from corpus.asking.audit import quick_audit
from corpus.asking.plurals import counted
from corpus.report.figures import MOST_ROWS, figures
from training.events import count, duration


@cache
def templates(*packages: str) -> Environment:
    loaders = [PackageLoader(package) for package in (*packages, "corpus.report")]
    environment = Environment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "percent": lambda share: f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}",
        "of": counted,
        "roughly": count,
        "duration": duration,
    }
    environment.globals |= {"MOST_ROWS": MOST_ROWS, "in_studio": bool(packages)}
    return environment


def write_report(build_folder: Path) -> None:
    findings, sampled = quick_audit(build_folder)
    template = templates().get_template("report.html")
    page = template.render(figures(build_folder), findings=findings, sampled=sampled)
    (build_folder / "report.html").write_text(page, encoding="utf-8")
