"""FASTA as people save it.

Sequences are read in pieces, so that a chromosome never has to fit in memory as text.
"""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import IO

from stemloop.errors import DataError
from stemloop.formats.text import FilePath, display_name, open_text, refuse_foreign
from stemloop.rna.alphabet import AMBIGUOUS, BASES

PIECE = 1 << 20
UNNAMED = "sequence"
SHORTEST_BARE = 15  # A shorter run of bases above the first header is a word of a title.
WRAP_WIDTHS = {*range(10, 121, 10), 64, 72, 75, 76}
PROTEINS_TO_REFUSE = 1000

_IGNORED = "0123456789-.~ \t\r\n\f\v"
_CLEAN = str.maketrans("T", "U", _IGNORED + "\ufeff\xa0\u200b\x1a")
_NUCLEOTIDES = str.maketrans("", "", BASES + AMBIGUOUS)
_STRUCTURE_LINE = re.compile(r"[.()]++(\s++\(\s*+-?\d.*+)?\s*+")


@dataclass(frozen=True, slots=True)
class Record:
    id: str
    sequence: str  # upper-case RNA
    description: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Header:
    id: str
    description: str
    source: str
    line: int


def clean(text: str) -> str:
    """Upper-case RNA, without spaces, position numbers or alignment gaps."""
    return text.upper().translate(_CLEAN)


def foreign_letters(sequence: str) -> str:
    """What in a cleaned sequence is neither a base nor an IUPAC code."""
    return sequence.translate(_NUCLEOTIDES)


def read_pieces(path: FilePath) -> Iterator[tuple[Header, str]]:
    with open_text(path) as handle:
        yield from parse_pieces(handle, display_name(path))


def parse_pieces(handle: IO[str], source: str) -> Iterator[tuple[Header, str]]:
    """Each record's header with one or more cleaned pieces of its sequence, in order."""
    header: Header | None = None
    above: list[tuple[int, str]] = []
    lines: list[str] = []
    size = number = 0
    starts_line = True
    for line in iter(partial(handle.readline, PIECE), ""):
        continued, starts_line = not starts_line, line[-1] == "\n"
        number += not continued
        if not (continued or line[0].isalpha()):
            line = line.lstrip(" \t\ufeff\xa0")
            if line.startswith(">"):
                if not starts_line:
                    line, starts_line = line + handle.readline(), True
                yield from [(header, clean("".join(lines)))] if header else _bare(above, source, titled=True)
                name, description = (*line[1:].split(maxsplit=1), "", "")[:2]
                header, lines, size = Header(name or UNNAMED, description.strip(), source, number), [], 0
                if number == 1:
                    refuse_foreign(line, source)
                continue
            if not line.strip() or line[0] in ";#" or _STRUCTURE_LINE.fullmatch(line):
                continue
        if header is None:
            if not above:
                refuse_foreign(line, source)
            above.append((number, above.pop()[1] + line if continued and above else line))
            if len(above) == 100 and all(foreign_letters(clean(text)) for _, text in above[-10:]):
                _bare(above, source, titled=False)
            continue
        lines.append(line)
        size += len(line)
        if size >= PIECE:
            yield header, clean("".join(lines))
            lines, size = [], 0
    if header is None and not above:
        raise DataError(f"{source}: the input is empty; give at least one sequence")
    yield from [(header, clean("".join(lines)))] if header else _bare(above, source, titled=False)


def _bare(lines: list[tuple[int, str]], source: str, titled: bool) -> list[tuple[Header, str]]:
    """The sequence, if any, in text that has no header. With headers below, other text is a title."""
    pieces = []
    for number, line in lines:
        piece = clean(line)
        if not foreign_letters(piece) and "\t" not in line.strip():
            pieces.append(piece)
        elif not titled:
            if lines[0][1].startswith("@"):
                cause = "this is FASTQ or SAM; give reads with --reads, and sequences as FASTA"
            elif re.search("[\t,;]", line):
                cause = "this is a table or spreadsheet export; write each sequence under a >name line"
            elif re.fullmatch(r"[A-Z*]{20,}", piece) and " " not in line.strip():
                cause = "this looks like protein; give DNA or RNA"
            else:
                cause = f"{line.strip()[:30]!r} is neither a >name line nor DNA or RNA; give FASTA"
            raise DataError(f"{source}, line {number}: {cause}")
    widths = [len(piece) for piece in pieces if piece]
    if titled and max(widths, default=0) < SHORTEST_BARE:
        return []
    if len(widths) > 1 and not (len(set(widths[:-1])) == 1 and widths[-1] <= widths[0] in WRAP_WIDTHS):
        raise DataError(
            f"{source}, line {lines[0][0]}: these lines with no header may be one sequence "
            "or several; put a >name line above each sequence"
        )
    header = Header(UNNAMED, "", source, lines[0][0])
    return [(header, piece) for piece in pieces]


def whole_records(pieces: Iterable[tuple[Header, str]]) -> Iterator[Record]:
    """The records of one file. A file with no nucleotide sequence at all is an error."""
    held: list[Record] = []
    usable = False
    for header, group in groupby(pieces, key=lambda item: item[0]):
        record = Record(header.id, "".join(piece for _, piece in group), header.description)
        if usable:
            yield record
            continue
        held.append(record)
        usable = len(foreign_letters(record.sequence)) < len(record.sequence) / 10
        if usable:
            yield from held
        elif len(held) == PROTEINS_TO_REFUSE:
            break
    if held and not usable:
        if any(record.sequence for record in held):
            raise DataError(f"{header.source}: the sequences look like protein or text; give DNA or RNA")
        raise DataError(f"{header.source}: the records are empty; put each sequence below its >name line")


def read_fasta(path: FilePath) -> Iterator[Record]:
    return whole_records(read_pieces(path))


@contextmanager
def distinct_ids() -> Iterator[Callable[[str], str]]:
    """A function that renames the second and later uses of an id to id_2, id_3 and so on."""
    # A temporary database spills to disk, so memory does not grow with the number of records.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, uses INTEGER) WITHOUT ROWID")

        def distinct(given: str) -> str:
            name = given
            while not seen.execute("INSERT OR IGNORE INTO ids VALUES (?, 1)", (name,)).rowcount:
                seen.execute("UPDATE ids SET uses = uses + 1 WHERE id = ?", (given,))
                (uses,) = seen.execute("SELECT uses FROM ids WHERE id = ?", (given,)).fetchone()
                name = f"{given}_{uses}"
            return name

        yield distinct
