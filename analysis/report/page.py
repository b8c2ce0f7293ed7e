"""The report as one HTML page that needs no network."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import jinja2
import msgspec
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from analysis.explaining import LoopTable
from analysis.fitting import wording
from analysis.fitting.wording import Table
from analysis.report import tables
from analysis.report.charts import MOST_FIGURES, figures_of
from analysis.report.figures import Figure, showing
from analysis.report.findings import statements
from analysis.report.interactive import height, to_plotly
from analysis.report.scaling_charts import curve_groups
from analysis.report.subject import Subject

_ASSETS = files("analysis.report") / "assets"
_GUIDES = {
    "Scaling": "Dots are measured medians with 95% intervals. Lines are fits, dotted beyond the data; "
    "a new measurement should fall in the shaded band 95 times in 100.",
    "Ratios": "Each point was timed in the same rounds as its baseline. Bars are 95% intervals.",
    "Heat maps": "Blue is faster and orange is slower. A question mark stands for an unclear verdict.",
    "Ranking": "All configurations, from the fastest to the slowest.",
    "Speed-up": "Against the fewest threads or ranks. Lines are the law that predicts best.",
    "Roofline": "The roofs are the best that triad and fma reached here. Bytes and flops are the manifest's.",
    "Loops": "What the compiler made of each source loop.",
    "Occupancy": "The share of a multiprocessor's warps that the launch can keep resident.",
    "Threads": "Where the threads' time goes in one call, from a pass of its own.",
}


@dataclass(frozen=True)
class Section:
    title: str
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
    loops: Sequence[LoopTable] = ()
    notes: Sequence[str] = ()

    @property
    def anchor(self) -> str:
        return self.title.lower().replace(" ", "-")

    @property
    def guide(self) -> str:
        return _GUIDES[self.title]


def _sections(subject: Subject) -> list[Section]:
    def section(title: str, kinds: Sequence[str], shown: Sequence[Table] = (), note: str = "") -> Section:
        found = [figures_of(subject, kind) for kind in kinds]
        figures = [figure for own, _ in found for figure in own]
        return Section(title, figures, [t for t in shown if t.rows], (), [note, *(more for _, more in found)])

    fits = subject.fits
    drawn = [series for _, _, chosen, _ in list(curve_groups(subject))[:MOST_FIGURES] for series in chosen]
    loops, resources, builds_note = tables.compiled(subject)
    everything = [
        section("Scaling", ["curves"], [wording.curve_table(fits, list(dict.fromkeys(drawn)))]),
        section("Ratios", ["ratios"]),
        section("Heat maps", ["heat-map"]),
        section("Ranking", ["ranking"]),
        section("Speed-up", ["speed-up"], wording.tables(fits, [])),
        section("Roofline", ["roofline"], list(map(wording.roofline_table, subject.rooflines))),
        Section("Loops", loops=loops, notes=[builds_note]),
        section("Occupancy", ["occupancy"], resources, builds_note),
        section("Threads", ["shares", "timeline"]),
    ]
    return [section for section in everything if section.figures or section.tables or section.loops]


def _script_json(value: object) -> Markup:
    """With no `<`, nothing in it can end the script element."""
    return Markup(msgspec.json.encode(value).decode().replace("<", "\\u003c"))


def render(subject: Subject, where: Sequence[str] = ()) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("analysis.report", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(script_json=_script_json, plotly=to_plotly, height=height)
    sections, count = _sections(subject), len(subject.points)
    failures, failures_note = tables.failures(subject)
    has_figures = any(section.figures for section in sections)
    return environment.get_template("report.html").render(
        run=subject.run,
        where=where,
        counts=subject.points["status"].value_counts().to_dict(),
        devices=[name for name in subject.timed["device_name"].unique() if name],
        statements=statements(subject),
        sections=sections,
        failures=failures,
        failures_note=failures_note,
        points=tables.point_columns(subject),
        points_note=showing(tables.MOST_LISTED_POINTS, count, "points"),
        provenance=list(tables.provenance(subject)),
        configuration=tables.configuration(subject),
        style=Markup((_ASSETS / "report.css").read_text("utf-8")),
        script=Markup((_ASSETS / "report.js").read_text("utf-8")),
        plotly=Markup(get_plotlyjs() if has_figures else ""),
    )
