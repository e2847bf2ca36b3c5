"""Telling that reads still carry their 3' adapter."""

from collections import Counter
from collections.abc import Sequence

ADAPTERS = {
    "TGGAATTCTCGGGTGCCAAGG": "Illumina TruSeq Small RNA",
    "AGATCGGAAGAGCACACGTCT": "NEBNext or Illumina universal",
    "ATCTCGTATGCCGTCTTCTGCTTG": "Illumina small RNA v1.5",
    "TCGTATGCCGTCTTCTGCTTGT": "Illumina small RNA v1.0",
    "AACTGTAGGCACCATCAAT": "QIAseq miRNA",
    "CTGTAGGCACCATCAAT": "miRNA cloning linker 1",
}
SAMPLE = 5000
WORD = 8
SHORTEST_INSERT, LONGEST_SMALL_RNA = 15, 33


def untrimmed(reads: Sequence[str]) -> str | None:
    """What is wrong with these reads and how to cure it, or None if they look trimmed."""
    sample = [read.upper().replace("U", "T") for read in reads[:SAMPLE]]
    long_reads = [read for read in sample if len(read) >= 28]
    for adapter, kit in ADAPTERS.items():
        if sum(adapter[:WORD] in read[SHORTEST_INSERT:] for read in long_reads) > len(sample) / 3:
            return _advice(f"the {kit} adapter {adapter} is still on", adapter)
    if sum(len(read) > LONGEST_SMALL_RNA for read in sample) <= 0.8 * len(sample):
        return None
    # An unlisted adapter is the word that follows the most different inserts, at the earliest place.
    places: dict[str, list[int]] = {}
    for read in set(long_reads):
        for place in range(SHORTEST_INSERT, min(len(read) - 11, 40)):
            places.setdefault(read[place : place + 12], []).append(place)
    counts = Counter({word: len(found) for word, found in places.items()})
    most = max(counts.values(), default=0)
    if most < len(set(long_reads)) / 4 or most < 5:
        return _advice("the reads are too long for small RNAs, so an adapter may still be on", "ADAPTER")
    adapter = min((sum(places[word]) / count, word) for word, count in counts.items() if count >= 0.8 * most)[1]
    return _advice(f"an adapter that starts {adapter} is still on", adapter)


def _advice(cause: str, adapter: str) -> str:
    return f"{cause}; trim first: cutadapt -a {adapter} -m 18 -M 30 --discard-untrimmed -o trimmed.fastq.gz"
