import bz2
import gzip
import lzma

import pytest
from support import MIR165A as S
from xopen import xopen

from stemloop import DataError
from stemloop.formats import fasta
from stemloop.formats.genome import Genome
from stemloop.formats.sources import records_of

CLEAN = f">a\n{S}\n>b\n{S[:50]}\n"
SAME_AS_CLEAN = {
    "dna in lower case": CLEAN.replace("U", "T").lower(),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte-order marks": "\ufeff" + CLEAN.replace(">b", "\ufeff>b"),
    "blank lines, no final newline": "\n\n" + CLEAN.replace("\n", "\n \n").rstrip(),
    "title": "My hairpins, 2026\n# a comment\n" + CLEAN,
    "descriptions": CLEAN.replace(">a", "> a Zea mays é|x=1;y,z"),
    "numbers, spaces and gaps": f">a\n  1 {S[:30]} {S[30:60]}\n 61 --{S[60:]}..\n>b\n{S[:50]}",
    "RNAfold output": f">a\n{S}\n((..)) ( -1.20)\n>b\n{S[:50]}\n...... (  0.00)\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}
REFUSED = {
    "protein": ">p\nMEEPQSDPSVEPPLSQETFSDLWKLLPENNVLSPLPSQAMDDLMLSPDDIEQWFTEDP\n",
    "HTML": "<!DOCTYPE html>\n<html>\n>a\n",
    "spreadsheet": b"PK\x03\x04\x14\x00\x06\x00",
    "table": f"name,sequence\na,{S}\n",
    "UTF-16": CLEAN.encode("utf-16"),
    "empty": "\n",
    "cut off": gzip.compress(CLEAN.encode())[:-12],
    "FASTQ": "@r\nACGT\n+\nIIII\n",
    "one sequence or several": f"{S}\n{S[:50]}\n",
}


def pairs(source):
    return [(record.id, record.sequence) for record in records_of(source)]


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_files_as_people_save_them(write, name):
    assert pairs(write(SAME_AS_CLEAN[name])) == [("a", S), ("b", S[:50])]


def test_zstd(tmp_path):
    with xopen(tmp_path / "a.fa.zst", "w", threads=0) as handle:
        handle.write(CLEAN)
    assert pairs(tmp_path / "a.fa.zst") == pairs(CLEAN)


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_file_and_the_cause(write, cause):
    with pytest.raises(DataError, match=f"input.*{cause}"):
        pairs(write(REFUSED[cause]))


def test_kinds_of_source(write):
    assert pairs(S) == pairs(write(f"{S[:60]}\n{S[60:]}\n")) == [("sequence", S)]
    assert pairs(("x", S.lower())) == pairs(iter([("x y", S)])) == [("x", S)]
    assert pairs({"x": S}) == [("x", S)]
    assert pairs((S, S[:50])) == [("sequence", S), ("sequence_2", S[:50])]
    with pytest.raises(DataError, match="no such file"):
        pairs("missing.fa")


def test_repeated_ids_are_told_apart():
    assert [name for name, _ in pairs([(name, S) for name in ("a", "a_2", "a", "a", "a_3")])] == [
        "a",
        "a_2",
        "a_3",
        "a_4",
        "a_3_2",
    ]


@pytest.mark.parametrize("width", [7, 1000])
def test_segments_cover_a_genome_read_in_small_pieces(monkeypatch, width):
    monkeypatch.setattr(fasta, "PIECE", 16)
    genome = Genome(
        ">c a description longer than one piece\n" + "\n".join(S[k : k + width] for k in range(0, len(S), width))
    )
    segments = list(genome.segments(25, 40))
    assert [s.text for s in segments] == [S[max(0, s.owned.start - 40) : s.owned.end + 40] for s in segments]
    assert "".join(s.owned.of(S) for s in segments) == S
