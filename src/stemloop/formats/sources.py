"""Sequences from wherever a caller has them: files, FASTA text, bare sequences or (name, sequence) pairs."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import cast

from stemloop.errors import UsageError
from stemloop.formats.fasta import (
    PIECE,
    SHORTEST_BARE,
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
Sources = Source | Iterable[Source] | Mapping[str, str]


def is_path(source: Source) -> bool:
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    if isinstance(source, Text) or "\n" in source or source.startswith(">"):
        return False
    # Many a short word, such as "data", is spelt with IUPAC codes.
    letters = clean(source)
    is_word = bool(foreign_letters(letters) or (len(letters) < SHORTEST_BARE and letters.strip("ACGUN")))
    return source == "-" or is_word or os.path.exists(source)  # noqa: PTH110


def _is_pair(sources: Sources) -> bool:
    """A tuple of two strings is a name and its sequence, unless it is two files or two sequences."""
    if not (isinstance(sources, tuple) and len(sources) == 2 and all(isinstance(part, str) for part in sources)):
        return False
    first = str(sources[0])
    if len(first) >= SHORTEST_BARE and not is_path(first):
        return False
    return not (os.path.isfile(first) and is_path(sources[1]))  # noqa: PTH113


def each_source(sources: Sources) -> Iterator[Source]:
    if isinstance(sources, str | os.PathLike) or _is_pair(sources):
        yield cast(Source, sources)
        return
    for source in sources.items() if isinstance(sources, Mapping) else sources:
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
