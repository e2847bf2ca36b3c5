"""Finding short sequences, such as mature miRNAs, in a longer one with a few mismatches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from stemloop.rna.alphabet import Codes, encode
from stemloop.rna.kernel import kernel

WORD = 30  # bases compared, two bits each
SEED, SEEDS = 5, 4  # With three mismatches, one of an entry's first four 5-mers is still whole.
BUCKETS = 4**SEED
MAX_MISMATCHES = SEEDS - 1
LOW_BITS = 0x0555555555555555

START, ENTRY, MISMATCHES = range(3)


def pack(sequences: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first WORD bases of each sequence as an integer, first base highest, and how many there are."""
    padded = encode("".join(sequence[:WORD].ljust(WORD, "A") for sequence in sequences)).reshape(-1, WORD)
    words = ((padded - 1) & 3).astype(np.int64) @ (4 ** np.arange(WORD - 1, -1, -1))
    return words, np.array([min(WORD, len(sequence)) for sequence in sequences], np.int64)


class NearIndex:
    """Entries of 21 nt or more match with up to 3 mismatches; shorter ones with fewer. No gaps."""

    def __init__(self, sequences: Sequence[str]) -> None:
        words, lengths = pack(sequences)
        seeds = np.concatenate([k * BUCKETS + (words >> 2 * (WORD - SEED * (k + 1))) % BUCKETS for k in range(SEEDS)])
        order = np.argsort(seeds, kind="stable")
        entries = order % max(1, len(words))
        self._bounds = np.searchsorted(seeds[order], np.arange(SEEDS * BUCKETS + 1))
        self._rows = np.column_stack([words[entries], lengths[entries], entries])

    def find(self, codes: Codes) -> NDArray[np.int64]:
        """Rows of START, ENTRY and MISMATCHES. An N is a mismatch."""
        found = np.empty((256, 3), np.int64)
        while (count := _find(codes, self._bounds, self._rows, found)) > len(found):
            found = np.empty((count, 3), np.int64)
        return found[:count]


@intrinsic
def count_bits(typing_context: Any, value: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@kernel
def _find(codes: Codes, bounds: NDArray[np.int64], rows: NDArray[np.int64], found: NDArray[np.int64]) -> int:
    n = len(codes)
    word = unknown = count = 0
    for start in range(n - 1, -1, -1):
        word = word >> 2 | ((np.int64(codes[start]) - 1) & 3) << 2 * (WORD - 1)
        unknown = unknown >> 2 | np.int64(codes[start] == 0) << 2 * (WORD - 1)
        for k in range(SEEDS):
            bucket = k * BUCKETS + (word >> 2 * (WORD - SEED * (k + 1))) % BUCKETS
            for row in range(bounds[bucket], bounds[bucket + 1]):
                length, differ = rows[row, 1], word ^ rows[row, 0]
                mismatches = count_bits(((differ | differ >> 1 | unknown) & LOW_BITS) >> 2 * (WORD - length))
                if mismatches > min(MAX_MISMATCHES, (length - 15) // 2) or start + length > n:
                    continue
                for earlier in range(k):  # An earlier whole seed has reported this match already.
                    if (differ >> 2 * (WORD - SEED * (earlier + 1))) % BUCKETS == 0:
                        break
                else:
                    if count < len(found):
                        found[count, START], found[count, ENTRY] = start, rows[row, 2]
                        found[count, MISMATCHES] = mismatches
                    count += 1
    return count
