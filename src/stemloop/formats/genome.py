"""A genome that is read several times over and never held in memory."""

import hashlib
import logging
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from stemloop.errors import DataError
from stemloop.formats.fasta import distinct_ids, foreign_letters
from stemloop.formats.sources import Source, Sources, each_source, is_path, pieces_of
from stemloop.formats.text import reading
from stemloop.results import Span

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Segment:
    """A stretch of a chromosome, with a margin of context on both sides of the part that it owns."""

    chrom: str
    offset: int  # of the text on the chromosome
    text: str
    owned: Span  # on the chromosome


class Genome:
    """Making one reads it through once, so that a bad file fails before any slow work."""

    def __init__(self, sources: Sources) -> None:
        self._sources = list(each_source(sources))
        self._rereadable: list[Source] = list(self._sources)
        self._spool: tempfile.TemporaryDirectory[str] | None = None
        self.lengths: dict[str, int] = {}
        digest, renamed = hashlib.sha256(), False
        with distinct_ids() as distinct:
            for index, source in enumerate(self._sources):
                bases = 0
                self._rereadable[index] = source = self._spooled(source, index)
                for header, pieces in groupby(pieces_of(source), key=lambda item: item[0]):
                    name, length = distinct(header.id), 0
                    if name != header.id and not renamed:
                        log.warning(
                            "%s: the name %s is repeated; its next use is called %s", header.source, header.id, name
                        )
                        renamed = True
                    digest.update(f">{name}\n".encode())
                    for _, piece in pieces:
                        if foreign := foreign_letters(piece).replace("X", ""):  # Some tools mask with X.
                            cause = "looks like protein" if len(foreign) > len(piece) / 10 else f"holds {foreign[0]!r}"
                            raise DataError(f"{header.source}, line {header.line}: {name} {cause}; give DNA in FASTA")
                        length += len(piece)
                        digest.update(piece.encode())
                    self.lengths[name] = length
                    bases += length
                if not bases and not isinstance(source, tuple):
                    raise DataError(f"{header.source}: the records are empty; put each sequence below its >name line")
        self.checksum = digest.hexdigest()

    def _spooled(self, source: Source, index: int) -> Source:
        """A pipe can be read only once, so it is copied to a temporary file."""
        if isinstance(source, tuple) or not is_path(source) or not (source == "-" or Path(source).is_fifo()):
            return source
        self._spool = self._spool or tempfile.TemporaryDirectory(prefix="stemloop-")
        copy = Path(self._spool.name, f"piped-input-{index + 1}")
        with copy.open("wb") as target:
            with reading(source):
                pipe = sys.stdin.buffer if source == "-" else Path(source).open("rb")  # noqa: SIM115
            shutil.copyfileobj(pipe, target)
        return copy

    @property
    def paths(self) -> list[str]:
        """Where to find it again; empty unless it all came from regular files."""
        files = [s for s in self._sources if not isinstance(s, tuple) and is_path(s) and not self._spool]
        return [str(Path(file).absolute()) for file in files] if len(files) == len(self._sources) else []

    def segments(self, size: int, margin: int) -> Iterator[Segment]:
        names = iter(self.lengths)
        for source in self._rereadable:
            for _, pieces in groupby(pieces_of(source), key=lambda item: item[0]):
                chrom = next(names)
                length, text, offset, start = self.lengths[chrom], "", 0, 0
                for _, piece in pieces:
                    text += piece
                    while start < length and offset + len(text) >= min(length, start + size + margin):
                        end = min(length, start + size)
                        yield Segment(chrom, offset, text[: end + margin - offset], Span(start, end))
                        keep = max(0, end - margin)
                        text, offset, start = text[keep - offset :], keep, end
