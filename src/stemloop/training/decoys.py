"""Stem-loops that are not miRNAs: mined from genomes and transposons, or made up to fool a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from stemloop.errors import DataError
from stemloop.formats.fasta import Record
from stemloop.formats.genome import Genome
from stemloop.methods.network.profiles import Profiles
from stemloop.methods.network.repeats import NO_WORD, Words, words_of
from stemloop.rna.alphabet import BASES, Codes, N, decode, encode, other_strand, reverse_complement
from stemloop.rna.stems import END, REACH, SCORE, START, find_stems, measure_stems

HELD_OUT_BLOCK, HELD_OUT_EVERY = 20_000, 6
MAX_BASES, BACKGROUND_BLOCK = 50_000_000, 500_000
FEWEST_STEMS = 200
STRONG_STEM = 50
LONGEST_IMPOSTOR = 400
KNOWN_VOTES = 0.02


@dataclass(frozen=True)
class Stems:
    """Every stem on both strands of some sequences, less those that resemble known miRNAs."""

    codes: Codes  # both strands, end to end
    table: NDArray[np.int32]  # as from `find_stems`
    measures: NDArray[np.float32]
    gc: NDArray[np.float64]
    held_out: NDArray[np.bool_]  # a sixth of the sequence, in blocks, for calibration

    @property
    def held_out_megabases(self) -> float:
        return np.count_nonzero(self.codes) / 2e6 * self.held_out.mean()

    def cut(self, stem: int, left: int, right: int) -> str:
        return decode(self.codes[self.table[stem, START] - left : self.table[stem, END] + right])

    def recurring_words(self, copies: int) -> Words:
        half = len(self.codes) // 2
        words, in_stem = words_of(self.codes[:half]), np.zeros(half, bool)
        for start, end, _ in self.table[(self.table[:, SCORE] >= STRONG_STEM) & (self.table[:, END] < half)].tolist():
            in_stem[start:end] = True
        distinct, counts = np.unique(words, return_counts=True)
        return np.intersect1d(distinct[(counts >= copies) & (distinct != NO_WORD)], words[in_stem])

    def stretch(self, length: int, random: np.random.Generator) -> str:
        """Sequence from anywhere, to stand in for the flank that a database record lacks."""
        while True:
            start = random.integers(len(self.codes) - length)
            if (codes := self.codes[start : start + length]).all():
                return decode(codes)

    def like(self, sequences: Sequence[str], count: int, held_out: bool, random: np.random.Generator) -> list[str]:
        """Decoys that match the sequences in length and GC share: each the strongest of a few that fit."""
        pool = np.flatnonzero(self.held_out == held_out)
        pool = pool[np.argsort(self.gc[pool])]
        pool_gc = self.gc[pool]
        decoys = []
        for index in random.integers(len(sequences), size=count):
            sequence = sequences[index]
            gc = (sequence.count("G") + sequence.count("C")) / len(sequence)
            middle, reach = np.searchsorted(pool_gc, gc), max(50, len(pool) // 40)
            drawn = pool[random.integers(max(0, middle - reach), min(len(pool), middle + reach), size=60)]
            spare = len(sequence) - (self.table[drawn, END] - self.table[drawn, START])
            fitting = drawn[np.argsort(np.maximum(-spare * 3, spare - 30).clip(0), kind="stable")[:3]]
            stem = fitting[self.table[fitting, SCORE].argmax()]
            flank = np.clip(len(sequence) - (self.table[stem, END] - self.table[stem, START]), 0, REACH)
            left = random.binomial(flank, random.uniform(0.2, 0.8))
            decoys.append(self.cut(stem, left, flank - left).strip("N"))
        return decoys


def read_background(paths: Sequence[Path]) -> list[Record]:
    """Up to MAX_BASES of a genome of any size, in blocks spread evenly over it."""
    if not paths:
        return []
    genome = Genome(list(paths))
    every = -(-sum(genome.lengths.values()) // MAX_BASES)
    return [Record(s.chrom, s.text) for s in islice(genome.segments(BACKGROUND_BLOCK, 0), 0, None, every)]


def mine(records: Sequence[Record], kingdom: str, known: Profiles | None, conserved_only: bool = False) -> Stems:
    """Background sequence holds real miRNA genes, so stems that match `known` on either strand are left out."""
    spacer = "N" * REACH
    forward = encode((spacer + spacer.join(record.sequence for record in records))[:MAX_BASES] + spacer)
    codes = np.concatenate([forward, other_strand(forward)])
    table = find_stems(codes, kingdom)

    def running(flags: NDArray[np.bool_]) -> NDArray[np.int32]:
        total = np.cumsum(flags, dtype=np.int32)
        return total[table[:, END] + 10] - total[table[:, START] - 10]

    spoilt = codes == N
    if known is not None:
        votes = known.votes(codes)
        conserved = known.conserved[votes.entries]
        starts = votes.starts[
            np.where(conserved, votes.weights >= KNOWN_VOTES, (votes.weights > 0.1) & (not conserved_only))
        ]
        spoilt[starts + 10] = spoilt[len(codes) - 1 - starts - 10] = True
    table = table[running(spoilt) == 0]
    if len(table) < FEWEST_STEMS:
        raise DataError(f"the background has only {len(table)} stem-loops; give 1 Mb or more of genome")
    place = np.minimum(table[:, START], len(codes) - table[:, END])  # the same for both strands
    block = min(HELD_OUT_BLOCK, len(forward) // (2 * HELD_OUT_EVERY))
    gc = running((codes == 2) | (codes == 3)) / (table[:, END] - table[:, START] + 20)
    return Stems(codes, table, measure_stems(codes, table, kingdom), gc, place // block % HELD_OUT_EVERY == 0)


def short_impostors(records: Sequence[Record]) -> list[str]:
    """Whole tRNAs and MITEs, as a user might paste them."""
    return [record.sequence for record in records if 60 <= len(record.sequence) <= LONGEST_IMPOSTOR]


def made_up(genome: Stems, random: np.random.Generator) -> Iterator[str]:
    """Perfect palindromes and simple repeats, endlessly."""

    def word(length: int) -> str:
        return genome.stretch(length, random) if random.random() < 0.5 else random_bases(length, random)

    while True:
        arm = word(int(random.integers(22, 100)))
        yield arm + word(int(random.choice([0, 4, int(random.integers(30))]))) + reverse_complement(arm)
        unit, half = word(int(random.integers(1, 7))), int(random.integers(25, 100))
        arm = (unit * half)[:half]
        repeat = list(arm + word(int(random.integers(12))) * int(random.integers(2)) + reverse_complement(arm))
        for place in random.integers(len(repeat), size=random.integers(len(repeat) // 12)):
            repeat[place] = BASES[random.integers(4)]
        yield "".join(repeat)


def random_bases(length: int, random: np.random.Generator) -> str:
    return decode(random.integers(1, 5, size=length).astype(np.uint8))
