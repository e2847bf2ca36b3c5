"""Regions that a scan skips."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from stemloop.errors import DataError
from stemloop.formats.regions import read_regions
from stemloop.formats.text import FilePath
from stemloop.results import Span

log = logging.getLogger(__name__)

Intervals = NDArray[np.int64]  # rows of start and end: sorted, and not overlapping
NOTHING: Intervals = np.empty((0, 2), np.int64)


class Mask:
    def __init__(self, path: FilePath | None, kinds: Collection[str], lengths: Mapping[str, int]) -> None:
        spans: dict[str, list[Span]] = defaultdict(list)
        for region in read_regions(path, kinds) if path is not None else ():
            spans[region.chrom] += [region.span] if region.span.length else []
        if unknown := [name for name in spans if name not in lengths]:
            unmasked = {_plain(name): name for name in lengths if name not in spans}
            misspelt = [name for name in unknown if _plain(name) in unmasked]
            if misspelt or len(unknown) == len(spans):
                name = (misspelt or unknown)[0]
                example = unmasked.get(_plain(name), next(iter(lengths), ""))
                raise DataError(
                    f"{path}: sequence {name!r} is not in the genome, which has {example!r}; make the names match"
                )
            log.warning("%s: %d sequences, such as %r, are not in this genome", path, len(unknown), unknown[0])
        self._intervals = {name: _merged(found) for name, found in spans.items() if found and name in lengths}

    def bed(self) -> str:
        return "".join(
            f"{name}\t{start}\t{end}\n" for name, rows in self._intervals.items() for start, end in rows.tolist()
        )

    def within(self, chrom: str, span: Span) -> Intervals:
        if (intervals := self._intervals.get(chrom)) is None:
            return NOTHING
        return intervals[np.searchsorted(intervals[:, 1], span.start) : np.searchsorted(intervals[:, 0], span.end)]


def touching(intervals: Intervals, spans: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Which rows of start and end share a base with any interval."""
    return np.searchsorted(intervals[:, 1], spans[:, 0], side="right") < np.searchsorted(intervals[:, 0], spans[:, 1])


def _plain(name: str) -> str:
    return re.sub(r"^(chromosome|chr)?_?0*", "", name.lower())


def _merged(spans: list[Span]) -> Intervals:
    starts, ends = np.array(sorted(spans)).T
    reach = np.maximum.accumulate(ends)
    first = np.append(True, starts[1:] > reach[:-1])
    return np.column_stack([starts[first], reach[np.append(first[1:], True)]])
