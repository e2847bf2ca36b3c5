"""The report page, and the part of it that the web service shows."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader

from stemloop import __version__
from stemloop.formats.tables import file_coordinates
from stemloop.report.digest import Digest
from stemloop.report.drawing import draw_hairpin
from stemloop.report.summary import RULE_WORDS, explanations, stages
from stemloop.report.tracks import draw_reads, draw_starts, duplex_lines
from stemloop.results import Locus, prediction_of
from stemloop.rna.hairpin import partners_of

# Drawing costs half as much as predicting, so a report draws a share of a large run.
ALWAYS_DRAWN, MOST_DRAWN, RECORDS_PER_DRAWING = 100, 500, 50


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("stemloop.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,
    )
    environment.globals.update(
        version=__version__,
        rule_words=RULE_WORDS,
        draw_hairpin=draw_hairpin,
        draw_starts=draw_starts,
        draw_reads=draw_reads,
        duplex_lines=lambda prediction: duplex_lines(prediction, partners_of(prediction.structure).tolist()),
        coordinates=lambda result, span: "{:,}\u2013{:,}".format(*file_coordinates(result, span)),
    )
    return environment


def render_report(digest: Digest, run: Mapping[str, Any], template: str = "report.html") -> str:
    counts, best = digest.counts, digest.best()
    allowed = MOST_DRAWN if run["command"] == "scan" else ALWAYS_DRAWN + counts["results"] // RECORDS_PER_DRAWING
    return (
        templates()
        .get_template(template)
        .render(
            run=run,
            total=counts["results"],
            stages=stages(counts, run),
            explanations=explanations(counts, run),
            rows=[(result, prediction_of(result), result if isinstance(result, Locus) else None) for result in best],
            drawn=min(MOST_DRAWN, allowed, counts["ok"]),
        )
    )
