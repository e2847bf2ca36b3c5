"""Shuffles that keep every dinucleotide count (Altschul and Erickson 1985)."""

import numpy as np

from stemloop.rna.alphabet import Codes
from stemloop.rna.kernel import kernel


@kernel
def dinucleotide_shuffles(codes: Codes, count: int, seed: int) -> Codes:
    """`count` rows, each a random walk that uses every step of the sequence once.

    A walk that gets stuck is drawn again, which leaves all complete walks equally likely.
    """
    np.random.seed(seed)
    n = len(codes)
    shuffles, exits = np.empty((count, n), np.uint8), np.empty((5, n), np.uint8)
    sizes, used = np.zeros(5, np.int64), np.zeros(5, np.int64)
    for i in range(n - 1):
        exits[codes[i], sizes[codes[i]]] = codes[i + 1]
        sizes[codes[i]] += 1
    for row in range(count):
        stuck = True
        while stuck:
            stuck = False
            for base in range(5):
                for k in range(sizes[base] - 1, 0, -1):
                    other = int(np.random.random() * (k + 1))
                    exits[base, k], exits[base, other] = exits[base, other], exits[base, k]
                used[base] = 0
            shuffles[row, 0] = base = codes[0]
            for i in range(1, n):
                if used[base] == sizes[base]:
                    stuck = True
                    break
                used[base] += 1
                shuffles[row, i] = base = exits[base, used[base] - 1]
    return shuffles
