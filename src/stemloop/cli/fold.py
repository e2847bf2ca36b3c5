import logging
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from stemloop.cli.options import Threads
from stemloop.cli.progress import counted

if TYPE_CHECKING:
    from stemloop.formats.fasta import Record

log = logging.getLogger(__name__)


def fold(
    sequences: Annotated[
        list[str],
        Argument(metavar="SEQUENCES...", help="FASTA files or bare sequences; - is standard input."),
    ],
    threads: Threads = None,
) -> None:
    """Print minimum-free-energy structures, as RNAfold does."""
    from stemloop.formats.sources import check_files, records_of
    from stemloop.prediction.parallel import thread_count, threaded_map
    from stemloop.rna import folding

    def folded(record: "Record") -> str:
        hairpin = folding.fold(record.sequence)
        return (
            f">{record.id} {record.description}".rstrip()
            + f"\n{hairpin.sequence}\n{hairpin.structure} ({hairpin.mfe:6.2f})"
        )

    check_files(sequences)
    for text in counted(
        threaded_map(folded, _foldable(records_of(sequences)), thread_count(threads)),
        "sequences",
        prints=True,
    ):
        print(text)


def _foldable(records: Iterable["Record"]) -> Iterator["Record"]:
    from stemloop.prediction.pipeline import screen
    from stemloop.results import Status

    for record in records:
        if (status := screen(record.sequence)) in (Status.EMPTY, Status.TOO_LONG, Status.NOT_NUCLEOTIDE):
            log.warning("%s is left out: %s", record.id, status)
        else:
            yield record
