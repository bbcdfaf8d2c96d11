"""A site's status as one HTML page."""

from typing import Any

from geoml.apply.status.site import Site
from geoml.apply.status.standing import Standing
from geoml.report.figures.saving import as_svg
from geoml.report.figures.series import settlement_curves
from geoml.report.figures.style import Style, page_style
from geoml.report.language import speaker
from geoml.report.page import render
from geoml.report.status import settlement, summary
from geoml.report.status.cells import NAMES, cells, columns, headings
from geoml.report.status.history import history_figure


def status_page(site: Site, lang: str) -> str:
    say, shown = speaker(lang), columns(site)
    found = settlement.settlements(site)
    with (style := page_style(say)).applied():
        plots = [settlement_curves(each, point, style) for each in found for point in each.points()]
        curves = [(plot.caption, as_svg(plot.canvas)) for plot in plots]
        sections = {
            part: [_section(site, each, style) for each in own]
            for part, own in summary.in_detail(site).items()
        }
    return render(
        "status.html",
        lang,
        title=site.name,
        kind=summary.TITLE,
        subtitle=summary.subtitle(site),
        synthetic=site.saved.provenance(),
        headings=summary.HEADINGS,
        names=NAMES,
        counts=summary.counts(site),
        findings=summary.findings(site),
        columns=headings(site, shown, say),
        overview=[column for column in shown if not column.endswith("_rate")],
        facts=shown[2:],
        sections=sections,
        points=[{"status": s.status, "cells": cells(site, s, say)} for s in site.standings],
        settlement_warnings=settlement.warnings(found),
        settlement_tables=settlement.tables(found),
        curves=curves,
        method=summary.method(site),
    )


def _section(site: Site, standing: Standing, style: Style) -> dict[str, Any]:
    return {
        "status": standing.status,
        "cells": cells(site, standing, style.say),
        "svg": as_svg(history_figure(site, standing, style)) if len(standing.readings) else "",
    }
