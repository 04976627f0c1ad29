"""Reports as HTML files that need nothing else."""

from importlib.resources import files

from spanlock.languages import get_language
from spanlock.reporting import display
from spanlock.scoring.report import Report


def report_page(report: Report, title: str) -> str:
    """One page with the figures of `report`, their charts and its unstable cases."""
    metric, leading = next(iter(report.by_metric.items()))
    return render(
        "report.html",
        metric=metric,
        title=title,
        report=report,
        figures=leading.overall.scores.figures(),
        names=display.figure_names(report.settings.beta),
        meanings=display.figure_meanings(report.settings.beta),
        language=get_language(report.settings.language),
    )


def render(template: str, **context: object) -> str:
    """Fill the file `template` of the folder `assets` with the values of `context`."""
    from jinja2 import Environment, FunctionLoader, StrictUndefined  # noqa: PLC0415 - seldom needed

    environment = Environment(
        loader=FunctionLoader(asset),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"display": display, "asset": asset}
    return environment.get_template(template).render(context)


def asset(path: str) -> str:
    return files("spanlock").joinpath("assets", *path.split("/")).read_text(encoding="utf-8")
