"""Motif discovery by MEME's method (Bailey and Elkan 1994).

Expectation maximisation with zero or one site per sequence, on the given strand, against an order-0
background. The sites of each motif are erased before the next is sought.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stemloop.rna.alphabet import Codes, N, encode
from stemloop.rna.kernel import kernel
from stemloop.rna.motif import Motif

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

WIDTHS = (8, 11, 15, 21, 29, 40, 50)
MOTIFS, MIN_SITES = 20, 10
SEED_WORD = 7
SEEDS_PER_WIDTH = 12
SEED_CERTAINTY = 0.55  # the share that a seed gives its own letter
ITERATIONS = 25
PSEUDOCOUNT = 0.5


@dataclass(frozen=True)
class _Alignment:
    starts: Indices
    width: int
    log_evalue: float


def base_shares(sequences: Sequence[str]) -> Floats:
    counts = np.bincount(encode("".join(sequences)), minlength=5)[1:] + 1
    return counts / counts.sum()


def discover(
    sequences: Sequence[str], count: int = MOTIFS, min_sites: int = MIN_SITES, name: str = "motif"
) -> Iterator[Motif]:
    """Up to `count` motifs, one after another; fewer if the sequences are used up."""
    search = _Search(sequences, min_sites)
    for number in range(1, count + 1):
        found = [alignment for width in WIDTHS if (alignment := search.best_of_width(width))]
        if not found:
            return
        best = search.refine(min(found, key=lambda alignment: alignment.log_evalue))
        shares = search.counts(best.starts, best.width) / len(best.starts)
        yield Motif(f"{name}_{number}", shares, len(best.starts), best.log_evalue / math.log(10))
        search.erase(best)


class _Search:
    def __init__(self, sequences: Sequence[str], min_sites: int) -> None:
        self.codes = encode("N".join(sequences) + "N" * (WIDTHS[-1] + 1))
        self.bounds = np.cumsum([0, *(len(sequence) + 1 for sequence in sequences)])
        self.background = base_shares(sequences)
        self.min_sites = min_sites
        self._index_words()

    def erase(self, alignment: _Alignment) -> None:
        self.codes[alignment.starts[:, None] + np.arange(alignment.width)] = N
        self._index_words()

    def _index_words(self) -> None:
        """For each position: the bases left before an N, and how over-represented the word there is."""
        blocked = np.flatnonzero(self.codes == N)
        places = np.arange(len(self.codes))
        self.room = blocked[np.searchsorted(blocked, places)] - places
        letters = np.lib.stride_tricks.sliding_window_view((self.codes - 1) & 3, SEED_WORD)
        words, whole = letters @ 4 ** np.arange(SEED_WORD), self.room[: len(letters)] >= SEED_WORD
        owners = np.searchsorted(self.bounds, places[: len(words)], side="right")
        once_a_sequence = np.unique((owners * 4**SEED_WORD + words)[whole]) % 4**SEED_WORD
        seen = np.bincount(once_a_sequence, minlength=4**SEED_WORD)[words] + 1e-9
        expected = self.background[letters].prod(axis=1) * max(1, whole.sum())
        self.surprise = np.concatenate(
            [
                [0],
                np.cumsum(whole * np.maximum(0, seen * np.log(seen / expected) - seen + expected) * (seen > expected)),
            ]
        )

    def counts(self, starts: Indices, width: int) -> Floats:
        return np.eye(5)[self.codes[starts[:, None] + np.arange(width)]].sum(axis=0)[:, 1:]

    def best_of_width(self, width: int) -> _Alignment | None:
        """MEME starts from every subsequence; this starts from those richest in over-represented words."""
        places = np.flatnonzero(self.room >= width)
        if len(np.unique(np.searchsorted(self.bounds, places, side="right"))) < self.min_sites:
            return None
        promise = self.surprise[places + width - SEED_WORD + 1] - self.surprise[places]
        seeds: dict[bytes, Floats] = {}
        for place in places[np.argsort(-promise, kind="stable")[: 40 * SEEDS_PER_WIDTH]]:
            letters = self.codes[place : place + width]
            if not any(letters[width // 2 - 3 : width // 2 + 3].tobytes() in seed for seed in seeds):
                seeds[letters.tobytes()] = np.where(np.eye(4)[letters - 1], SEED_CERTAINTY, (1 - SEED_CERTAINTY) / 3)
        tried = [self.maximise(shares, 1) for shares in list(seeds.values())[:SEEDS_PER_WIDTH]]
        return self.converge(min(tried, key=lambda alignment: alignment.log_evalue))

    def converge(self, alignment: _Alignment) -> _Alignment:
        counts = self.counts(alignment.starts, alignment.width) + PSEUDOCOUNT * self.background
        shares = counts / counts.sum(axis=1, keepdims=True)
        result = self.maximise(shares, ITERATIONS, len(alignment.starts) / (len(self.bounds) - 1))
        return min(result, alignment, key=lambda each: each.log_evalue)

    def maximise(self, shares: Floats, iterations: int, occupancy: float = 0.1) -> _Alignment:
        """Run EM, then keep the number of best sites that gives the lowest E-value."""
        starts, scores = _expectation_maximisation(
            self.codes,
            self.bounds,
            self.room,
            shares.copy(),
            self.background,
            min(0.9, occupancy),
            iterations,
        )
        starts = starts[np.argsort(-scores, kind="stable")[: np.count_nonzero(starts >= 0)]]
        sizes = np.unique(np.geomspace(self.min_sites, len(starts), 20).round().astype(int))
        letters = np.eye(5)[self.codes[starts[:, None] + np.arange(len(shares))]][..., 1:].cumsum(axis=0)
        best = min((self.log_evalue(letters[size - 1], size), size) for size in sizes)
        return _Alignment(starts[: best[1]], len(shares), best[0])

    def refine(self, alignment: _Alignment) -> _Alignment:
        """Move each edge by a column while that lowers the E-value."""
        while True:
            options = [alignment]
            for left, right in ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, 1), (2, 0), (0, -2)):
                width, starts = alignment.width + right - left, alignment.starts + left
                starts = starts[self.room[starts] >= width]
                if WIDTHS[0] <= width <= WIDTHS[-1] and len(starts) >= self.min_sites:
                    options.append(_Alignment(starts, width, self.log_evalue(self.counts(starts, width), len(starts))))
            best = min(options, key=lambda each: each.log_evalue)
            if best is alignment:
                return alignment
            alignment = self.converge(best)

    def log_evalue(self, counts: Floats, sites: int) -> float:
        """Alignments of this size, times the chance of so high a likelihood ratio (a chi-squared tail)."""
        ratio = float((counts * np.log(counts.clip(1e-9) / (sites * self.background))).sum())
        sequences, half_freedom = len(self.bounds) - 1, 1.5 * len(counts)
        tail = 0.0
        if ratio > half_freedom:
            tail = (half_freedom - 1) * math.log(ratio) - ratio - math.lgamma(half_freedom)
        choices = math.lgamma(sequences + 1) - math.lgamma(sites + 1) - math.lgamma(sequences - sites + 1)
        return tail + choices + sites * math.log(max(1, self.bounds[-1] / sequences - len(counts)))


@kernel
def _expectation_maximisation(
    codes: Codes,
    bounds: Indices,
    room: Indices,
    shares: Floats,
    background: Floats,
    occupancy: float,
    iterations: int,
) -> tuple[Indices, Floats]:
    """Each sequence's likeliest site (-1 if it has no room) and that site's odds, after the iterations.

    E: P(site at i) = occupancy / m * odds[i] / (1 - occupancy + occupancy / m * sum(odds)), for m places
    M: shares = letters counted under P; occupancy = mean over sequences of sum(P)
    """
    width, sequences = len(shares), len(bounds) - 1
    starts, best = np.empty(sequences, np.int64), np.empty(sequences, np.float64)
    odds, ratios, counts = (
        np.empty(len(codes), np.float64),
        np.empty((width, 5), np.float64),
        np.empty((width, 5), np.float64),
    )
    for _ in range(iterations):
        for column in range(width):
            for base in range(4):
                ratios[column, base + 1] = shares[column, base] / background[base]
                counts[column, base + 1] = PSEUDOCOUNT * background[base]
        occupied = 0.0
        for sequence in range(sequences):
            total, places = 0.0, 0
            starts[sequence], best[sequence] = -1, -1.0
            for i in range(bounds[sequence], bounds[sequence + 1]):
                product = 0.0
                if room[i] >= width:
                    product, places, site = 1.0, places + 1, codes[i:]
                    for column in range(width):
                        product *= ratios[column, site[column]]
                    if product > best[sequence]:
                        starts[sequence], best[sequence] = i, product
                odds[i], total = product, total + product
            prior = occupancy / max(1, places)
            for i in range(bounds[sequence], bounds[sequence + 1]):
                chance = prior * odds[i] / (1 - occupancy + prior * total)
                if chance > 1e-4:
                    occupied += chance
                    for column in range(width):
                        counts[column, codes[i + column]] += chance
        for column in range(width):
            for base in range(4):
                shares[column, base] = counts[column, base + 1] / (occupied + PSEUDOCOUNT)
        previous, occupancy = occupancy, min(0.999, max(1e-3, occupied / sequences))
        if abs(occupancy - previous) < 1e-4:
            break
    return starts, best
