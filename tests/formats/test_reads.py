import gzip

import pysam
import pytest
from support import bases

from stemloop import DataError
from stemloop.formats.reads import read_library
from stemloop.results import ReadCounts
from stemloop.rna.alphabet import reverse_complement
from stemloop.rna.words import keys_of

A, B = "TCGGACCAGGCTTCATCCCCC", "TGACAGAAGAGAGTGAGCAC"
FASTQ = "".join(f"@r{k}\n{read}\n+\n{'I' * len(read)}\n" for k, read in enumerate([A, B, A, A]))
TURNED = reverse_complement(A.replace("T", "U")).replace("U", "T")
SAM = "@HD\tVN:1.0\n@SQ\tSN:c\tLN:999\n" + "".join(
    f"{name}\t{flag}\tc\t{place}\t255\t{len(read)}M\t*\t0\t0\t{read}\t*\n"
    for name, flag, place, read in [("1-3", 0, 5, A), ("2-1", 0, 50, B), ("1-3", 16, 90, TURNED)]
)
LIBRARIES = {
    "fastq": FASTQ,
    "fastq from Windows": "\ufeff" + FASTQ.replace("\n", "\r\n") + "\r\n\r\n",
    "gzip": gzip.compress(FASTQ.encode()),
    "raw fasta with numbered names": f">r_1\n{A}\n>r_2\n{B}\n>r_3\n{A}\n>r_4\n{A}\n",
    "a pattern that stops": f">r_x9\n{A}\n>r\n{B}\n>s\n{A}\n>t\n{A}\n",
    "x": f">s_0_x3\n{A}\n>s_3_x1\n{B}\n",
    "dash": f">1-3\n{A}\n>2-1\n{B}\n",
    "size": f">u1;size=3;\n{A}\n>u2;size=1\n{B}\n",
    "parens": f">{A}(3)\n{A}\n>{B}(1)\n{B}\n",
    "table": f"My reads\nsequence\tcount\n{A}\t3\n{B}\t1\n",
    "spreadsheet": f'"count";"sequence"\r\n3;"{A}"\r\n;\r\n1;"{B}"\r\n',
    "sam with a read in two places": SAM,
}


def counts(path, how=ReadCounts.AUTO):
    library = read_library(path, "name", how)
    found = dict(zip(library.keys.tolist(), library.counts.tolist(), strict=True))
    return [found[key] for key in keys_of([A, B]).tolist()], library.total


@pytest.mark.parametrize("kind", LIBRARIES)
def test_every_form_gives_the_same_counts(write, kind):
    assert counts(write(LIBRARIES[kind])) == ([3, 1], 4)


def test_bam(write, tmp_path):
    pysam.sort("-o", str(tmp_path / "a.bam"), str(write(SAM)))
    assert counts(tmp_path / "a.bam") == ([3, 1], 4)


def test_the_user_can_override_the_pattern(write):
    assert counts(write(LIBRARIES["dash"]), ReadCounts.NONE) == ([1, 1], 2)
    assert counts(write(f">a-3\n{A}\n>b-1\n{B}\n"), ReadCounts.DASH) == ([3, 1], 4)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FASTQ[:-9], "cut off"),
        (f"{A}\t1,234\n", "one whole count"),
        (f"{A}\t1.000\n", "one whole count"),
        (f">1-1\n{A}\n>1-2\n{A}\n", "--read-counts"),
        (f"sequence,length\n{A},21\n", "no column of counts"),
        (f">t1 500\n{A}\n", "--read-counts space"),
        (">a\nACGTACGT\n", "no reads of 16-30 nt"),
    ],
)
def test_refusals(write, content, cause):
    with pytest.raises(DataError, match=cause):
        counts(write(content))


@pytest.mark.parametrize("adapter", ["TGGAATTCTCGGGTGCCAAGG", "GACTTGCAGGTCCATAGCAAT"])
def test_an_adapter_is_named_with_its_cure(write, adapter):
    reads = "".join(f">r{k}\n{(bases(20 + k % 5, k, 'ACGT') + adapter + 'A' * 20)[:50]}\n" for k in range(200))
    with pytest.raises(DataError, match=f"cutadapt -a {adapter[:12]}"):
        counts(write(reads))
