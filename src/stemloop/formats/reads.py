"""Small-RNA libraries: FASTQ, FASTA, sequence-and-count tables, SAM and BAM."""

import codecs
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, BinaryIO, cast

import numpy as np
from numpy.typing import NDArray
from xopen import xopen

from stemloop.errors import DataError
from stemloop.formats.adapters import untrimmed
from stemloop.formats.fasta import read_fasta
from stemloop.formats.text import FilePath, numbered_lines, reading
from stemloop.results import ReadCounts
from stemloop.rna.alphabet import reverse_complement
from stemloop.rna.words import NO_KEY, Keys, keys_of

log = logging.getLogger(__name__)

Counts = NDArray[np.int64]
Read = tuple[str, str]  # name, sequence

BATCH = 100_000
TITLE_LINES = 50
COUNT_PATTERNS = {
    ReadCounts.X: re.compile(r"[_-]x(\d{1,12})$"),
    ReadCounts.DASH: re.compile(r"^\d+-(\d{1,12})$"),
    ReadCounts.SIZE: re.compile(r";size=(\d{1,12})(?:;|$)"),
    ReadCounts.PARENS: re.compile(r"\((\d{1,12})\)$"),
}
# Only when the user says so, since read-17 and "read 17" are as often not counts.
_ASKED_FOR = {ReadCounts.DASH: re.compile(r"-(\d{1,12})$"), ReadCounts.SPACE: re.compile(r" (\d{1,12})$")}
_SEQUENCE = re.compile(r"[ACGTUN]+", re.IGNORECASE)
_COUNT = re.compile(r"(\d{1,12})(?:\.00?)?")
_NUMBER = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?", re.IGNORECASE)
_SAM_HEADER = re.compile(rb"@(HD|SQ|RG|PG|CO)\t")
_NOT_COUNTS = {"length", "len", "size", "rank", "index", "rpm", "tpm", "cpm"}
_REVERSED = 16


@dataclass(frozen=True)
class Library:
    """The distinct reads of 16 to 30 nt, with their counts."""

    name: str
    keys: Keys  # sorted
    counts: Counts
    total: int  # reads of any length
    counted_by: str
    path: str

    def same_reads(self, other: "Library") -> bool:
        return np.array_equal(self.keys, other.keys) and np.array_equal(self.counts, other.counts)


def read_library(path: FilePath, name: str, read_counts: ReadCounts = ReadCounts.AUTO) -> Library:
    if path == "-" or (Path(path).exists() and not Path(path).is_file() and not Path(path).is_dir()):
        raise DataError(f"{path}: reads are read more than once; give a file, not a pipe")
    with reading(path), xopen(path, "rb", threads=0) as handle:
        start = handle.read(1 << 16).removeprefix(codecs.BOM_UTF8).lstrip()
    aligned = start.startswith(b"BAM\1") or bool(_SAM_HEADER.match(start)) or _is_alignment(start.split(b"\n")[0])
    if aligned:
        reads = _bam if start.startswith(b"BAM\1") else _sam
    elif start.startswith(b"@"):
        reads = _fastq
    elif re.search(rb"(^|[\r\n])\s*>", start):
        reads = _fasta
    else:
        reads, read_counts = _table, ReadCounts.X

    if read_counts == ReadCounts.AUTO:
        first = next(reads(path), ("", ""))[0]
        kind = next((kind for kind, pattern in COUNT_PATTERNS.items() if pattern.search(first)), ReadCounts.NONE)
        pattern = COUNT_PATTERNS.get(kind)
        if " " in first:
            raise DataError(f"{path}: the number in {first!r} may be a count; say so with --read-counts space or none")
    else:
        kind, pattern = (
            read_counts,
            (COUNT_PATTERNS | _ASKED_FOR).get(read_counts),
        )
    try:
        keys, counts = _tally(reads(path), pattern, aligned, path)
    except _NoCount as exception:
        if read_counts != ReadCounts.AUTO:
            raise DataError(
                f"{path}: read {exception} has no count of the form '{kind}'; check --read-counts"
            ) from None
        log.warning("%s: read %s has no count as the first has, so each record counts once", path, exception)
        kind = ReadCounts.NONE
        keys, counts = _tally(reads(path), None, aligned, path)

    total, usable = int(counts.sum()), keys != NO_KEY
    keys, counts = keys[usable], counts[usable]
    order = np.argsort(keys)
    keys, counts = keys[order], counts[order]
    if not len(keys):
        raise DataError(f"{path}: no reads of 16-30 nt; give a trimmed small-RNA library")
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    if (read_counts, kind) == (ReadCounts.AUTO, ReadCounts.DASH) and len(firsts) < 0.9 * len(keys):
        raise DataError(
            f"{path}: names such as 1-186 suggest counts, but sequences repeat as in raw reads; "
            "say which with --read-counts dash or --read-counts none"
        )
    counted_by = "table" if reads is _table else str(kind)
    log.info("%s: %s reads; counts in names: %s", path, f"{total:,}", counted_by)
    return Library(name, keys[firsts], np.add.reduceat(counts, firsts), total, counted_by, str(Path(path).resolve()))


class _NoCount(Exception):
    pass


def _tally(
    reads: Iterator[Read], pattern: re.Pattern[str] | None, aligned: bool, path: FilePath
) -> tuple[Keys, Counts]:
    """A key and a count for each read. An aligned read counts once, however many places it has."""
    keys, counts, identities = [np.empty(0, np.uint64)], [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    while batch := list(islice(reads, BATCH)):
        sequences = [sequence for _, sequence in batch]
        if len(keys) == 1 and (fault := untrimmed(sequences)):
            raise DataError(f"{path}: {fault} {path}")
        keys.append(keys_of(sequences))
        numbers = np.ones(len(batch), np.int64)
        for row, (name, _) in enumerate(batch if pattern else ()):
            if not (pattern and (found := pattern.search(name))):
                raise _NoCount(repr(name))
            numbers[row] = int(found[1])
        counts.append(numbers)
        if aligned:
            identities.append(np.fromiter(map(hash, batch), np.int64))
    once = np.unique(np.concatenate(identities), return_index=True)[1] if aligned else slice(None)
    return np.concatenate(keys)[once], np.concatenate(counts)[once]


def _fasta(path: FilePath) -> Iterator[Read]:
    return ((f"{r.id} {r.description}" if r.description.isdecimal() else r.id, r.sequence) for r in read_fasta(path))


def _fastq(path: FilePath) -> Iterator[Read]:
    import dnaio

    with reading(path), xopen(path, "rb", threads=0) as handle:
        try:
            for record in dnaio.FastqReader(cast(BinaryIO, _Trimmed(handle))):
                yield record.id, record.sequence
        except (dnaio.FileFormatError, ValueError) as error:
            cause = " ".join(str(error).split())
            raise DataError(f"{path}: {cause}; the FASTQ is cut off or damaged, so fetch it again") from None


class _Trimmed:
    """A byte stream without the byte-order mark and the blank lines at its ends, which dnaio refuses."""

    def __init__(self, handle: IO[bytes]) -> None:
        self._handle = handle
        self._ahead = handle.read(1024).removeprefix(codecs.BOM_UTF8).lstrip()

    def read(self, size: int) -> bytes:
        if len(self._ahead) <= size + 1024:
            wanted = size + 1024
            more = self._handle.read(wanted)
            self._ahead += more
            if len(more) < wanted and self._ahead.strip():
                body = self._ahead.rstrip()
                self._ahead = body + (b"\n\n" if body.endswith(b"\n\n+") else b"\n")
        data, self._ahead = self._ahead[:size], self._ahead[size:]
        return data


def _is_alignment(line: bytes) -> bool:
    fields = line.split(b"\t")
    return len(fields) >= 11 and fields[1].isdigit() and bool(re.fullmatch(rb"\*|(\d+[MIDNSHP=X])+", fields[5]))


def _as_sequenced(name: str, sequence: str, flag: int) -> Read:
    sequence = sequence.upper().replace("T", "U")
    return name, reverse_complement(sequence) if flag & _REVERSED else sequence


def _sam(path: FilePath) -> Iterator[Read]:
    for number, line in numbered_lines(path):
        if not line.startswith("@"):
            fields = line.split("\t", 11)
            if len(fields) < 11 or not fields[1].isdecimal():
                raise DataError(f"{path}, line {number}: a SAM line needs 11 tab-separated fields; write it again")
            if fields[9] != "*":
                yield _as_sequenced(fields[0], fields[9], int(fields[1]))


def _bam(path: FilePath) -> Iterator[Read]:
    import pysam

    pysam.set_verbosity(0)
    with reading(path), pysam.AlignmentFile(str(path), check_sq=False) as alignments:
        for read in alignments.fetch(until_eof=True):
            if read.query_sequence:
                yield _as_sequenced(read.query_name, read.query_sequence, read.flag)


def _table(path: FilePath) -> Iterator[Read]:
    """Rows of a sequence and a count, in either order, or sequences alone. Counts go into the names."""
    counted, in_title = None, True
    for number, line in numbered_lines(path):
        fields = re.findall(r"[^\s,;\"']+", line)
        sequences = [field for field in fields if _SEQUENCE.fullmatch(field) and (len(field) >= 10 or not in_title)]
        numbers = [field for field in fields if _NUMBER.fullmatch(field)]
        if not fields or line.startswith("#"):
            continue
        if in_title and not sequences and number <= TITLE_LINES:
            names = {field.lower() for field in fields}
            in_title = not names & {"seq", "sequence"}
            if not in_title and len(names) == 2 and names & _NOT_COUNTS:
                raise DataError(
                    f"{path}, line {number}: no column of counts; give sequence and count, or sequences alone"
                )
            continue
        in_title = False
        counted = bool(numbers) if counted is None else counted
        count = _COUNT.fullmatch(numbers[0] if numbers else "1")
        if len(set(sequences)) != 1 or len(numbers) != counted or not count:
            raise DataError(
                f"{path}, line {number}: expected one sequence and one whole count, not {line.strip()[:60]!r}; "
                "give one library a file, with no thousands separators"
            )
        yield f"_x{count[1]}", sequences[0]
