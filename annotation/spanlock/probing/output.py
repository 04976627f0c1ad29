"""A probe for its readers: as tables, a page, Markdown for a pull request, and JUnit XML."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from spanlock.languages import Language, get_language
from spanlock.probing.result import ACCURACY, STABILITY, Probe, Subject
from spanlock.reporting import display, markup, notebooks
from spanlock.reporting.html import render
from spanlock.reporting.markup import Table
from spanlock.scoring import CaseResult
from spanlock.scoring.breakdowns import BREAKDOWNS
from spanlock.scoring.rates import edit_rate

CASES_IN_MARKDOWN = 10
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MARKS = {"plain": "{}", "perturbed": "*{}*", "removed": "~~{}~~", "added": "**{}**"}


def heading(probe: Probe) -> str:
    against = f" against {probe.baseline.name}" if probe.baseline else ""
    variants = probe.system.report.overall.scores.variants
    return f"{probe.system.name}{against}: {probe.cases:,} cases, {variants:,} variants"


def main_tables(probe: Probe) -> Iterator[Table]:
    """The figures, why variants were inconsistent, and what to fix."""
    yield _figures_table(probe)
    subjects = {"System": probe.system, "Baseline": probe.baseline}
    yield display.causes_table({name: it.report.overall for name, it in subjects.items() if it})
    yield from display.fix_tables(probe.system.report)


def _figures_table(probe: Probe) -> Table:
    subjects = [probe.system, *filter(None, [probe.baseline])]
    names = display.figure_names(0.5)
    rows = []
    for key in (*STABILITY, *ACCURACY):
        if any(key in subject.figures for subject in subjects):
            gap = probe.differences.get(key) if probe.differences and key in STABILITY else None
            change = f"{gap.difference:+.2f}, p = {gap.p_value:.2g}" if gap else ""
            rows.append([names[key], *(_figure(it, key) for it in subjects), change])
    rows.append(["Active variants", *(f"{it.active_variants:,}" for it in subjects), ""])
    rows.append(
        ["Edits per 100 sentences", *(f"{edit_rate(it.results):.1f}" for it in subjects), ""]
    )
    rows.append(["Noise (%)", f"{probe.noise:.2f}", "–", ""])
    header = ["", "System", "Baseline", "Difference"] if probe.baseline else ["", "System"]
    return Table("Figures, with 95% intervals", header, [row[: len(header)] for row in rows])


def _figure(subject: Subject, key: str) -> str:
    if key not in subject.figures:
        return "–"
    value, bounds = subject.figures[key]
    return f"{value:.2f}" + (" ({:.1f}–{:.1f})".format(*bounds) if bounds else "")


def breakdown_tables(probe: Probe) -> Iterator[Table]:
    """Both systems have the same variants, and so the same buckets."""
    subjects = [probe.system, *filter(None, [probe.baseline])]
    header = ["", "Variants", "Strict P-CRS", "Active P-CRS"]
    header += ["Baseline's strict", "Baseline's active"] if probe.baseline else []
    for name, title in BREAKDOWNS.items():
        rows = []
        for same in zip(*(it.report.breakdowns[name] for it in subjects), strict=True):
            figures = (figure for it in same for figure in (it.strict_p_crs, it.active_p_crs))
            cells = ("–" if figure is None else f"{figure:.2f}" for figure in figures)
            rows.append([same[0].label, f"{same[0].variants:,}", *cells])
        if rows:
            yield Table(title, header, rows)


def html(probe: Probe) -> str:
    return render(
        "probe.html",
        title=f"Probe of {heading(probe)}",
        probe=probe,
        tables=list(main_tables(probe)),
        breakdowns=list(breakdown_tables(probe)),
        language=_language(probe),
    )


def notebook(probe: Probe) -> str:
    return notebooks.show(
        f"{heading(probe)}. {probe.reason}",
        list(main_tables(probe)),
        notes=probe.notes,
        **notebooks.unstable_cases(probe.unstable, _language(probe)),
    )


def markdown(probe: Probe) -> str:
    parts = [
        f"## Probe of {markup.markdown_text(heading(probe))}",
        f"**{markup.markdown_text(probe.reason)}**",
        *(f"### {it.title}\n\n{markup.markdown_table(it)}" for it in main_tables(probe)),
    ]
    if unstable := probe.unstable:
        new = len(probe.newly_unstable)
        parts.append(
            f"### Unstable cases: {len(unstable):,}"
            + (f", of which {new:,} are new" if new else "")
        )
        parts.append("*Perturbed* words, and those that the system ~~removed~~ and **added**.")
        for at, result in enumerate(unstable[:CASES_IN_MARKDOWN]):
            parts.append(f"Case {markup.markdown_text(result.id)}{' (new)' * (at < new)}")
            parts.append("\n".join(_case_lines(result, _language(probe))))
    tables = (f"{it.title}\n\n{markup.markdown_table(it)}" for it in breakdown_tables(probe))
    parts += ["<details><summary>By kind of perturbation</summary>", *tables, "</details>"]
    return "\n\n".join([*parts, *map(markup.markdown_text, probe.notes)]) + "\n"


def _case_lines(result: CaseResult, language: Language) -> Iterator[str]:
    for at, line in enumerate(display.lines(result, language)):
        if not at or line.changes:
            pieces = (_MARKS[kind].format(markup.markdown_text(text)) for text, kind in line.pieces)
            changes = "".join(f" ({markup.markdown_text(change)})" for change in line.changes)
            yield f"- {line.label}: {' '.join(pieces)}{changes}"


def junit(probe: Probe) -> str:
    """A test for each condition of the gate. Unstable cases fail none: every system has some."""
    conditions = probe.gate.conditions
    counts = {
        "tests": str(len(conditions)),
        "failures": str(sum(it.passed is False for it in conditions)),
    }
    root = Element("testsuites", counts)
    suite = SubElement(root, "testsuite", counts, name="spanlock probe", errors="0")
    suite.set("skipped", str(sum(it.passed is None for it in conditions)))
    properties = SubElement(suite, "properties")
    for name, (value, _) in probe.system.figures.items():
        SubElement(properties, "property", name=name, value=f"{value:.2f}")
    for name, value in (*probe.causes.items(), ("noise", probe.noise)):
        SubElement(properties, "property", name=name, value=str(value))
    for condition in conditions:
        case = SubElement(suite, "testcase", name=condition.name, classname="spanlock.probe")
        if condition.passed is None:
            SubElement(case, "skipped", message=f"Not judged: {condition.detail}")
        elif not condition.passed:
            SubElement(case, "failure", message=condition.detail).text = markdown(probe)
        SubElement(case, "system-out").text = condition.detail
    SubElement(suite, "system-out").text = "\n".join([probe.reason, *probe.notes])
    indent(root)
    text = _NOT_IN_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _language(probe: Probe) -> Language:
    return get_language(probe.system.report.settings.language)
