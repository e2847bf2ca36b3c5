"""Sequences from wherever a caller has them: files, FASTA text, bare sequences or (name, sequence) pairs."""

import io
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from stemloop.errors import UsageError
from stemloop.formats.fasta import (
    PIECE,
    UNNAMED,
    Header,
    Record,
    clean,
    distinct_ids,
    foreign_letters,
    parse_pieces,
    read_pieces,
    whole_records,
)
from stemloop.formats.text import reading


class Text(str):
    """FASTA or a bare sequence that is never taken for a path, however it looks."""


Source = str | os.PathLike[str] | tuple[str, str]
Sources = Source | Iterable[Source]


def is_path(source: Source) -> bool:
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    if isinstance(source, Text) or "\n" in source or source.startswith(">"):
        return False
    return source == "-" or os.path.exists(source) or bool(foreign_letters(clean(source)))  # noqa: PTH110


def each_source(sources: Sources) -> Iterator[Source]:
    is_pair = isinstance(sources, tuple) and len(sources) == 2 and all(isinstance(part, str) for part in sources)
    if isinstance(sources, str | os.PathLike) or (is_pair and not os.path.exists(sources[1])):  # type: ignore[index]  # noqa: PTH110
        yield sources  # type: ignore[misc]
        return
    for source in sources:
        if isinstance(source, tuple | list) and len(source) == 2:
            yield str(source[0]), str(source[1])
        elif isinstance(source, str | os.PathLike):
            yield source
        else:
            raise UsageError(f"expected a path, a string or a (name, sequence) pair, not {type(source).__name__}")


def check_files(sources: Sources) -> None:
    """Fail now on a missing file, not after the files before it are done."""
    if isinstance(sources, str | os.PathLike | list | tuple):
        for source in each_source(sources):
            if not isinstance(source, tuple) and is_path(source) and source != "-":
                with reading(source):
                    Path(source).stat()


def pieces_of(source: Source) -> Iterator[tuple[Header, str]]:
    if isinstance(source, tuple):
        name, sequence = source
        header = Header((*name.split(), UNNAMED)[0], "", "input", 1)
        return ((header, clean(sequence[start : start + PIECE])) for start in range(0, max(1, len(sequence)), PIECE))
    if isinstance(source, str) and not is_path(source):
        return parse_pieces(io.StringIO(source, newline=None), "input")
    return read_pieces(source)


def records_of(sources: Sources) -> Iterator[Record]:
    """All records in order, with repeated ids told apart."""
    with distinct_ids() as distinct:
        for source in each_source(sources):
            pieces = pieces_of(source)
            if isinstance(source, tuple):  # A pair is one record, and an odd one must not end the batch.
                headers, parts = zip(*pieces, strict=True)
                yield Record(distinct(headers[0].id), "".join(parts))
            else:
                for record in whole_records(pieces):
                    yield record if (name := distinct(record.id)) == record.id else replace(record, id=name)
