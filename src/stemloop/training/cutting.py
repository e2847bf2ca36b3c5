"""Cutting precursors and decoys by one procedure, so that where a record ends gives nothing away."""

from collections.abc import Sequence

import numpy as np

from stemloop.results import Span
from stemloop.rna.alphabet import encode
from stemloop.rna.stems import END, SCORE, START, find_stems, with_flanks
from stemloop.training.decoys import Stems, random_bases

Cut = tuple[str, tuple[Span, ...]]

TRIM, TRIM_OF_REAL_FLANK = 6, 25
USUAL_PAD, LONG_PAD = 20, 50
EMBEDDING = 60


def recut(
    sequence: str, matures: Sequence[Span], flanked: bool, genome: Stems | None, random: np.random.Generator
) -> Cut:
    """Trim each end and add foreign bases. A `flanked` record has real flank to spare, and is seldom padded."""
    left, right = random.integers((TRIM_OF_REAL_FLANK if flanked else TRIM) + 1, size=2)
    start = min([int(left), *(mature.start for mature in matures)])
    end = max([len(sequence) - int(right), *(mature.end for mature in matures)])
    most = random.choice([0, USUAL_PAD, LONG_PAD], p=[0.75, 0.1, 0.15] if flanked else [0.15, 0.6, 0.25])
    source = genome.stretch if genome is not None and random.random() < 0.6 else random_bases
    before, after = (source(int(length), random) for length in random.integers(most + 1, size=2))
    return before + sequence[start:end] + after, _moved(matures, len(before) - start)


def embedded(sequence: str, matures: Sequence[Span], genome: Stems, random: np.random.Generator) -> Cut:
    before, after = genome.stretch(EMBEDDING, random), genome.stretch(EMBEDDING, random)
    return before + sequence + after, _moved(matures, EMBEDDING)


def stem_holding(sequence: str, mature: Span, kingdom: str) -> np.ndarray:
    """The best stem that a scan would find around the mature, as a table of one row or none."""
    stems = find_stems(encode(sequence), kingdom)
    stems = stems[(stems[:, START] < mature.start + 5) & (stems[:, END] > mature.end - 5)]
    return stems[np.argsort(-stems[:, SCORE])[:1]]


def as_scanned(
    sequence: str, matures: Sequence[Span], kingdom: str, genome: Stems, random: np.random.Generator
) -> Cut | None:
    """The precursor as `scan` would cut it from a genome, or None if the stem finder misses it."""
    sequence, matures = embedded(sequence, matures, genome, random)
    for start, end in with_flanks(stem_holding(sequence, matures[0], kingdom), kingdom, encode(sequence)).tolist():
        return sequence[start:end], _moved([m for m in matures if start <= m.start and m.end <= end], -start)
    return None


def _moved(spans: Sequence[Span], shift: int) -> tuple[Span, ...]:
    return tuple(Span(span.start + shift, span.end + shift) for span in spans)
