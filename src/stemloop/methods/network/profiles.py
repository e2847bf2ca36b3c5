"""Profiles of known families: every training miRNA votes for the places that resemble it.

The network is kept too small to remember families. Remembering is done here.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stemloop.methods.modelfile import require
from stemloop.rna.alphabet import Codes
from stemloop.rna.matching import ENTRY, MISMATCHES, START, NearIndex

MISMATCH_DISCOUNT = 0.15
FAMILY_VOTES = 0.05  # An exact match from one species gives a vote of 1; chance matches give far less.


@dataclass(frozen=True, slots=True)
class Votes:
    """One entry for each match of a known miRNA."""

    starts: NDArray[np.int64]
    entries: NDArray[np.int64]
    weights: NDArray[np.float64]


@dataclass(frozen=True)
class Profiles:
    sequences: NDArray[np.bytes_]  # distinct mature sequences
    weights: NDArray[np.float32]  # species in which each is annotated; a likely star counts less
    families: NDArray[np.bytes_]  # empty unless the family is conserved
    trusted: NDArray[np.bool_]  # whether a match should raise the score; not so for likely siRNAs

    def __post_init__(self) -> None:
        require(self.sequences.shape == self.weights.shape == self.families.shape == self.trusted.shape, "profiles")

    @cached_property
    def _index(self) -> NearIndex:
        return NearIndex(self.sequences.astype(str).tolist())

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.strings.str_len(self.sequences).astype(np.int64)

    @cached_property
    def conserved(self) -> NDArray[np.bool_]:
        return self.families != b""

    @cached_property
    def of_conserved_families(self) -> "Profiles":
        return Profiles(*(column[self.conserved] for column in self._columns))

    @property
    def _columns(self) -> tuple[np.ndarray, ...]:
        return self.sequences, self.weights, self.families, self.trusted

    def merged_with(self, other: "Profiles") -> "Profiles":
        """Where both have a sequence, this one's entry stays."""
        new = ~np.isin(other.sequences, self.sequences)
        return Profiles(*(np.append(own, more[new]) for own, more in zip(self._columns, other._columns, strict=True)))

    def votes(self, codes: Codes) -> Votes:
        matches = self._index.find(codes)
        entries = matches[:, ENTRY]
        return Votes(matches[:, START], entries, self.weights[entries] * MISMATCH_DISCOUNT ** matches[:, MISMATCHES])

    def support(self, votes: Votes, possible: NDArray[np.bool_]) -> float:
        """The votes of trusted miRNAs for `possible` starts."""
        return float(votes.weights[self.trusted[votes.entries] & possible[votes.starts]].sum())

    def family(self, votes: Votes, possible: NDArray[np.bool_]) -> str | None:
        """The conserved family with the most votes for `possible` starts."""
        counted = self.conserved[votes.entries] & possible[votes.starts]
        if not counted.any():
            return None
        names, which = np.unique(self.families[votes.entries[counted]], return_inverse=True)
        totals = np.bincount(which, votes.weights[counted])
        return names[totals.argmax()].decode() if totals.max() >= FAMILY_VOTES else None
