"""Small RNAs as single integers, and their exact places in a longer sequence.

A key holds up to 30 bases from its top bit down, and the length in its low four bits. Sorted keys that
start alike are therefore neighbours.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from stemloop.rna.alphabet import Codes, encode
from stemloop.rna.kernel import kernel

Keys = NDArray[np.uint64]

SHORTEST, LONGEST = 16, 30
NO_KEY = 0  # for a sequence that is too short, too long or has an N
START, INDEX, LENGTH = range(3)


def keys_of(sequences: Sequence[str]) -> Keys:
    return _keys(encode("".join(sequences)), np.fromiter(map(len, sequences), np.int64, len(sequences)))


def lengths_of(keys: Keys) -> NDArray[np.int64]:
    return (keys & np.uint64(15)).astype(np.int64) + SHORTEST - 1


@kernel
def _keys(codes: Codes, lengths: NDArray[np.int64]) -> Keys:
    keys = np.empty(len(lengths), np.uint64)
    start = 0
    for row, length in enumerate(lengths):
        key = NO_KEY
        if SHORTEST <= length <= LONGEST:
            key = length - SHORTEST + 1
            for k in range(length):
                if codes[start + k] == 0:
                    key = NO_KEY
                    break
                key |= (np.int64(codes[start + k]) - 1) << 62 - 2 * k
        keys[row], start = key, start + length
    return keys


class WordIndex:
    """Sorted, distinct keys, with a table of where each leading few bases begin."""

    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        self._bits = min(24, max(8, (2 * len(keys)).bit_length()))
        firsts = np.arange(1 << self._bits, dtype=np.uint64) << np.uint64(64 - self._bits)
        self._bounds = np.append(np.searchsorted(keys, firsts), len(keys)).astype(np.int32)

    def find(self, codes: Codes) -> NDArray[np.int64]:
        """Rows of START, INDEX among the keys, and LENGTH."""
        found = np.empty((1024, 3), np.int64)
        while (count := _find(codes, self.keys, self._bounds, self._bits, found)) > len(found):
            found = np.empty((count, 3), np.int64)
        return found[:count]


@kernel
def _find(codes: Codes, keys: Keys, bounds: NDArray[np.int32], bits: int, found: NDArray[np.int64]) -> int:
    word, clean, count = np.uint64(0), 0, 0
    for start in range(len(codes) - 1, -1, -1):
        clean = clean + 1 if codes[start] else 0
        word = word >> np.uint64(2) | np.uint64((np.int64(codes[start]) - 1) & 3) << np.uint64(62)
        bucket = np.int64(word >> np.uint64(64 - bits))
        low, end = np.int64(bounds[bucket]), np.int64(bounds[bucket + 1])
        for length in range(SHORTEST, min(LONGEST, clean) + 1):
            spare = np.uint64(64 - 2 * length)
            key = word >> spare << spare | np.uint64(length - SHORTEST + 1)
            high = end
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
            if low == end or keys[low] >> spare != word >> spare:
                break
            if keys[low] == key:
                if count < len(found):
                    found[count, START], found[count, INDEX], found[count, LENGTH] = start, low, length
                count += 1
    return count
