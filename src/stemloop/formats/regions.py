"""Regions of a genome, from BED or GFF3."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from stemloop.errors import DataError, UsageError
from stemloop.formats.text import FilePath, display_name, numbered_lines
from stemloop.results import Span

_POSITION = re.compile(r"\d{1,15}", re.ASCII)
_NUMERIC = re.compile(r"[-+]?\d[\d.,\s]*([eE][-+]?\d+)?")
TITLE_LINES = 5


@dataclass(frozen=True, slots=True)
class Region:
    chrom: str
    span: Span
    strand: str = "."
    kind: str = ""  # the GFF3 type


def read_regions(path: FilePath, kinds: Collection[str] = ()) -> list[Region]:
    """All regions or, of a GFF3, those of the given feature types."""
    regions, seen = [], set()
    for region in _regions(path):
        seen.add(region.kind)
        if not kinds or region.kind in kinds:
            regions.append(region)
    if not seen:
        raise DataError(f"{display_name(path)}: no regions; give BED or GFF3")
    if kinds and seen == {""}:
        raise UsageError(f"{display_name(path)}: BED has no feature types; give GFF3 or name no type")
    if missing := sorted(set(kinds) - seen):
        raise DataError(
            f"{display_name(path)}: no feature of type {missing[0]!r}; choose from {', '.join(sorted(seen))}"
        )
    return regions


def _regions(path: FilePath) -> Iterator[Region]:
    started = False
    for number, line in numbered_lines(path):
        if line.startswith("##FASTA"):
            return
        fields = [field.strip(' "') for field in re.split("\t" if "\t" in line else r"[\s,;]+", line.strip())]
        if fields[0].startswith("#") or line.split()[0] in ("track", "browser") or not any(fields):
            continue
        numeric = [bool(_POSITION.fullmatch(field)) for field in (*fields, "", "", "", "")[:5]]
        if numeric[1] and numeric[2]:
            region = Region(fields[0], Span(int(fields[1]), int(fields[2])), fields[5] if len(fields) > 5 else ".")
        elif numeric[3] and numeric[4] and len(fields) >= 8:
            region = Region(
                unquote(fields[0]), Span.from_inclusive(int(fields[3]), int(fields[4])), fields[6], fields[2]
            )
        elif not started and number <= TITLE_LINES and sum(bool(_NUMERIC.fullmatch(field)) for field in fields[1:]) < 2:
            continue
        else:
            raise DataError(
                f"{display_name(path)}, line {number}: {line.strip()[:50]!r} is neither BED nor GFF3; "
                "give whole numbers in tab-separated columns"
            )
        if not 0 <= region.span.start <= region.span.end:
            raise DataError(
                f"{display_name(path)}, line {number}: the start is out of range or after the end; correct it"
            )
        started = True
        yield region
