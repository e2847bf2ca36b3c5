import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from stemloop.cli.options import Counts, Known, Reads, Threads
from stemloop.errors import UsageError
from stemloop.results import ReadCounts, Verdict

log = logging.getLogger(__name__)


def annotate(
    folder: Annotated[Path, Argument(metavar="DIR", help="The -o folder of a finished predict or scan.")],
    known: Known = None,
    reads: Reads = None,
    read_counts: Counts = ReadCounts.AUTO,
    genome: Annotated[list[Path] | None, Option(metavar="FILE", help="The scanned genome, if it has moved.")] = None,
    reset: Annotated[bool, Option("--reset", help="Forget the run's earlier libraries and known miRNAs.")] = False,
    threads: Threads = None,
) -> None:
    """Add reads or known miRNAs to a finished run, with no rescan."""
    if not (known or reads or reset):
        raise UsageError("there is nothing to add; give --known or --reads")
    from stemloop.prediction.parallel import thread_count
    from stemloop.runs import annotating

    counts = annotating.annotate(
        folder, known, reads or (), read_counts, genome or (), reset, thread_count(threads)
    ).counts
    found = [f"{counts[kind]} {kind}" for kind in (*Verdict, "identical", "homologue", "novel") if counts[kind]]
    log.info("%s; see %s", ", ".join(found) or "done", folder / "report.html")
