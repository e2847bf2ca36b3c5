"""Structure triplets (Xue et al. 2005): whether three neighbours pair, with the middle base."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from stemloop.rna.alphabet import BASES
from stemloop.rna.hairpin import Hairpin

TRIPLETS = [base + "".join(pattern) for base in BASES for pattern in product(".(", repeat=3)]


def running_triplets(hairpin: Hairpin) -> NDArray[np.int32]:
    """counts[i, t]: the bases before i that are the middle of triplet t. An N is the middle of none."""
    paired = np.concatenate([[False], hairpin.partners >= 0, [False]])
    kinds = 8 * (hairpin.codes.astype(int) - 1) + 4 * paired[:-2] + 2 * paired[1:-1] + paired[2:]
    counts = np.zeros((len(hairpin) + 1, len(TRIPLETS)), np.int32)
    np.cumsum(kinds[:, None] == np.arange(len(TRIPLETS)), axis=0, out=counts[1:])
    return counts
