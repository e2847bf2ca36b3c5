"""A hairpin in a few hundred numbers, for the boosted trees.

The network reads local detail and misses what shows only over a whole stem: its composition, and
whether it is a repeat. The numbers describe the hairpin's core, so flanks have little say.
"""

import numpy as np
from numpy.typing import NDArray

from stemloop.rna.alphabet import PAIR_STRENGTH, Codes
from stemloop.rna.hairpin import (
    ASYMMETRIC_LOOP,
    EXTERIOR,
    FACING,
    KIND,
    PAIRED,
    RUN,
    SYMMETRIC_LOOP,
    Partners,
    loops,
)
from stemloop.rna.kernel import helper, kernel

Floats = NDArray[np.float32]

COST_PER_BASE = 12  # The core is the stem whose energy most exceeds this, in 0.01 kcal/mol, for each base.
WINDOWS = (21, 26, 35, 50)
WORD_SIZES = (1, 2, 3)
REPEAT_SIZES = (4, 6, 9)

WORDS, ENTROPY, REPEATS, PAIRED_WORDS, UNPAIRED, FIVE_PRIME, MISMATCHES = 0, 84, 87, 90, 106, 110, 114
KINDS, RUNS, PAIRS, HELICES, BEST_WINDOW, GOOD_WINDOWS, ENERGY, SIZE = 130, 137, 144, 148, 154, 162, 170, 180


@kernel
def summarise(codes: Codes, partners: Partners, enclosed: NDArray[np.int32]) -> Floats:
    start, end, best = 0, len(codes), -(1 << 30)
    for i in range(len(codes)):
        if partners[i] > i and -enclosed[i] - COST_PER_BASE * (partners[i] - i) > best:
            start, end, best = i, partners[i] + 1, -enclosed[i] - COST_PER_BASE * (partners[i] - i)
    row, length = np.zeros(SIZE, np.float32), end - start
    _composition(codes[start:end], row)
    _windows(partners, start, end, row)

    loop, helix = loops(partners), 0
    for i in range(start, end):
        base, kind, partner = np.int64(codes[i]) - 1, loop[i, KIND], partners[i]
        row[KINDS + kind] += 1 / length
        row[RUNS + kind] += 1 / max(1, loop[i, RUN]) if kind != PAIRED else 0
        row[RUNS + EXTERIOR] = max(row[RUNS + EXTERIOR], loop[i, RUN])
        if partner > i:
            row[PAIRS + PAIR_STRENGTH[codes[i], codes[partner]]] += 2 / length
            helix += 1
            if partners[i + 1] != partner - 1:
                row[HELICES] = max(row[HELICES], helix)
                row[HELICES + 1 + min(4, helix // 4)] += 1
                helix = 0
        if base < 0:
            continue
        if partner < 0:
            row[UNPAIRED + base] += 1 / length
        elif i + 1 < end and partners[i + 1] >= 0:
            row[PAIRED_WORDS + 4 * base + codes[i + 1] - 1] += 1 / length
        row[FIVE_PRIME + base] += ((partner > i) - (0 <= partner < i)) / length
        # What is a G-U pair on one strand is an A-C mismatch on the other.
        if kind in (SYMMETRIC_LOOP, ASYMMETRIC_LOOP) and loop[i, FACING] >= 0 and codes[loop[i, FACING]]:
            row[MISMATCHES + 4 * base + codes[loop[i, FACING]] - 1] += 1 / length
    row[PAIRS] = row[PAIRS + 1] - row[MISMATCHES + 1] - row[MISMATCHES + 4]

    energy, gc = -enclosed[start] / 100, row[WORDS + 1] + row[WORDS + 2] + 0.02
    paired = max(0.01, row[KINDS + PAIRED])
    row[ENERGY], row[ENERGY + 1], row[ENERGY + 2], row[ENERGY + 3] = length, energy, energy / length, gc
    row[ENERGY + 4], row[ENERGY + 5] = energy / length / gc, energy / length / (gc + 0.3)
    row[ENERGY + 6], row[ENERGY + 7] = (
        energy / length / paired,
        (energy - length * (0.75 * gc - 0.12)) / length**0.5,
    )
    row[ENERGY + 8], row[ENERGY + 9] = row[WORDS + 2] - row[WORDS + 1], row[WORDS + 3] - row[WORDS]
    return row


@helper
def _composition(codes: Codes, row: Floats) -> None:
    column = WORDS
    for size in WORD_SIZES:
        word = clean = 0
        for code in codes:
            word, clean = (4 * word + (np.int64(code) - 1 & 3)) % 4**size, clean + 1 if code else 0
            row[column + word] += (clean >= size) / len(codes)
        for share in row[column : column + 4**size]:
            row[ENTROPY + size - 1] -= share * np.log2(share + 1e-9)
        column += 4**size
    for k, size in enumerate(REPEAT_SIZES):
        seen = np.zeros(1 << 12, np.float32)  # a hash table of the words so far
        word = 0
        for code in codes:
            word = (5 * word + code) % 5**size
            slot = word * 2654435761 >> 16 & (len(seen) - 1)
            row[REPEATS + k] += (seen[slot] == word + 1) / len(codes)
            seen[slot] = word + 1


@helper
def _windows(partners: Partners, start: int, end: int, row: Floats) -> None:
    """For each arm and window size the most paired bases, and how many 21-nt windows are nearly all paired."""
    for k, size in enumerate(WINDOWS):
        opening = closing = most_opening = most_closing = 0
        for i in range(start, end):
            opening, closing = opening + (partners[i] > i), closing + (0 <= partners[i] < i)
            gone = i - size
            if gone >= start:
                opening, closing = opening - (partners[gone] > gone), closing - (0 <= partners[gone] < gone)
            most_opening, most_closing = max(most_opening, opening), max(most_closing, closing)
            for level in range(4 if k == 0 else 0):
                good = max(opening, closing) >= size - 2 * level
                row[GOOD_WINDOWS + level] += good
                row[GOOD_WINDOWS + 4 + level] += good / (end - start)
        row[BEST_WINDOW + 2 * k], row[BEST_WINDOW + 2 * k + 1] = (
            min(most_opening, most_closing),
            max(most_opening, most_closing),
        )
