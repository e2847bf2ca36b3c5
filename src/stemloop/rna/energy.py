"""ViennaRNA's default energy parameters (Turner 2004, 37 °C, dangles 2), laid out for the folder.

Energies are in 0.01 kcal/mol. The *face* of a pair is its type with the two bases next to it, seen from
the loop that it closes: 25 * type + 5 * (base after its first) + (base before its second); 0 for no pair.
A loop with at most two unpaired bases a side is fully described by its outer and inner faces.
"""

import re
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import RNA
from numpy.typing import NDArray

from stemloop.rna.alphabet import encode

IMPOSSIBLE = 10_000_000
MIN_HAIRPIN_LOOP = 3
MAX_INTERIOR_LOOP = 30
MAX_LENGTH = 3000
FACES = 7 * 25

# Unpaired bases on the 5' and 3' side of the loops that have tables of their own.
SMALL_LOOPS = ((0, 0), (0, 1), (1, 0), (1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (3, 2))

# Rows of Parameters.by_face. The first three also index by_size, and the fourth is a hairpin's in both.
GENERIC, ONE_SIDED, BULGE, HAIRPIN, BRANCH, MULTI_CLOSING = range(6)
ASYMMETRY = 4


class Parameters(NamedTuple):
    small_loops: NDArray[np.int16]  # [outer face, shape in SMALL_LOOPS, inner face]
    by_face: NDArray[np.int32]  # [kind, face]
    by_size: NDArray[np.int32]  # [kind, unpaired bases]
    exterior: NDArray[np.int32]  # [type, base before or 5 for none, base after or 5 for none]
    special_hairpins: NDArray[np.int32]  # [row]: the loop with its closing pair in base 5, its energy


@cache
def parameters() -> Parameters:
    sections = _parameter_file()

    def table(name: str, *shape: int) -> NDArray[np.int32]:
        """A table whose leading axes of length 7 are pair types, padded so that type 1 has index 1."""
        values = np.array(sections[name], np.int32).reshape(shape)
        return np.pad(values, [(1, 0) if length == 7 else (0, 0) for length in shape])

    kind, after, before = np.unravel_index(np.arange(FACES), (7, 5, 5))
    terminal = np.where(np.arange(8) > 2, int(sections["Misc"][2]), 0)

    def mismatch(name: str) -> NDArray[np.int32]:
        return table(f"mismatch_{name}", 7, 5, 5)[kind, after, before]

    _, _, closing, _, branch, _ = table("ML_params", 6)
    turned = np.array([0, 2, 1, 4, 3, 6, 5])[kind]
    multi = table("mismatch_multi", 7, 5, 5)[turned, before, after] + terminal[kind] + branch
    by_face = [mismatch("internal"), mismatch("internal_1n"), terminal[kind], mismatch("hairpin")]
    by_face += [multi, multi + closing]

    per_base, _, most = table("NINIO", 3)
    sizes = np.arange(MAX_LENGTH + 1)
    capped = np.minimum(sizes, MAX_INTERIOR_LOOP)
    internal, bulge, hairpin = (table(name, 31)[capped] for name in ("internal", "bulge", "hairpin"))
    hairpin += (float(sections["Misc"][4]) * np.log(np.maximum(sizes, 30) / 30)).astype(np.int32)
    asymmetry = np.minimum(sizes * per_base, most)
    by_size = [internal, internal + asymmetry[abs(sizes - 2)], bulge, hairpin, asymmetry]

    exterior = np.zeros((8, 6, 6), np.int32)
    exterior[:, :5, :5] = table("mismatch_exterior", 7, 5, 5)
    exterior[:, :5, 5] = table("dangle5", 7, 5)
    exterior[:, 5, :5] = table("dangle3", 7, 5)
    exterior += terminal[:, None, None].astype(np.int32)

    # The file lists 2x2 loops for the four bases only; N takes the least favourable of them.
    int22 = np.pad(table("int22", 6, 6, 4, 4, 4, 4), [(1, 0)] * 6, constant_values=-IMPOSSIBLE)
    for axis in range(2, 6):
        np.moveaxis(int22, axis, 0)[0] = int22.max(axis)
    int21 = table("int21", 7, 7, 5, 5, 5)
    outer, first, last = kind[:, None], after[:, None], before[:, None]
    stack = table("stack", 7, 7)[outer, kind]
    two_by_three = mismatch("internal_23")[:, None] + mismatch("internal_23") + internal[5] + per_base
    small = [stack, stack + bulge[1], stack + bulge[1], table("int11", 7, 7, 5, 5)[outer, kind, first, last]]
    small += [int21[outer, kind, first, after, last], int21[kind, outer, after, first, before]]
    small += [int22[outer, kind, first, before, after, last], two_by_three, two_by_three]
    small_loops = np.stack(small, axis=1) * (outer > 0)[:, :, None] * (kind > 0)

    listed = sections["Triloops"] + sections["Tetraloops"] + sections["Hexaloops"]
    special = [
        (int("".join(map(str, encode(loop))), 5), int(energy))
        for loop, energy in zip(listed[::3], listed[1::3], strict=True)
    ]
    return Parameters(
        small_loops.astype(np.int16, order="C"),
        np.array(by_face, np.int32),
        np.array(by_size, np.int32),
        exterior,
        np.array(special, np.int32),
    )


def _parameter_file() -> dict[str, list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "turner.par")
        RNA.params_save(str(path))
        text = re.sub(r"/\*.*?\*/", "", path.read_text())
    text = text.replace("DEF", "-50").replace("INF", str(IMPOSSIBLE))
    return {words[0]: words[1:] for section in text.split("\n#") if (words := section.split())}
