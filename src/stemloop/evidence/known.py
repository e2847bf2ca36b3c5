"""The closest known miRNA."""

from collections import Counter

from stemloop.errors import DataError
from stemloop.formats.fasta import read_fasta
from stemloop.formats.text import FilePath, display_name
from stemloop.results import KnownMatch, Prediction
from stemloop.rna.alphabet import BASES, encode
from stemloop.rna.matching import WORD, NearIndex

SHORTEST = 16
NEAR = 4  # Within this many bases of a predicted strand, any match counts. Elsewhere chance matches abound,
FAR_MISMATCHES = 1  # and only this many mismatches are allowed.


class KnownMirnas:
    def __init__(self, path: FilePath) -> None:
        names: dict[str, str] = {}
        kinds: Counter[bool] = Counter()
        for record in read_fasta(path):
            kinds[len(record.sequence) > 40] += 1
            if SHORTEST <= len(record.sequence) <= WORD and not record.sequence.strip(BASES):
                names.setdefault(record.sequence, record.id)
        if not names or kinds[True] > kinds[False]:
            raise DataError(
                f"{display_name(path)}: these are not mature miRNAs of {SHORTEST}-{WORD} nt; "
                "give mature.fa, not hairpin.fa"
            )
        self.source, self._sequences, self._names = display_name(path), list(names), list(names.values())
        self._index = NearIndex(self._sequences)

    def fasta(self) -> str:
        return "".join(f">{name}\n{sequence}\n" for name, sequence in zip(self._names, self._sequences, strict=True))

    def closest(self, prediction: Prediction) -> KnownMatch:
        """Fewest mismatches first; then nearest to the mature in place and in length."""
        duplex = prediction.duplexes[0]
        matches = [
            (
                mismatches,
                abs(start - duplex.mature.start),
                abs(len(self._sequences[entry]) - duplex.mature.length),
                entry,
            )
            for start, entry, mismatches in self._index.find(encode(prediction.sequence)).tolist()
            if mismatches <= FAR_MISMATCHES
            or min(abs(start - duplex.mature.start), abs(start - duplex.star.start)) <= NEAR
        ]
        if not matches:
            return KnownMatch("novel")
        mismatches, _, _, entry = min(matches)
        return KnownMatch("homologue" if mismatches else "identical", self._names[entry], mismatches)
