"""Motifs in MEME's minimal text format."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from stemloop.errors import DataError
from stemloop.formats.text import FilePath, display_name, numbered_lines
from stemloop.rna.alphabet import BASES
from stemloop.rna.motif import Motif


def format_meme(motifs: Sequence[Motif], background: Iterable[float]) -> str:
    shares = " ".join(f"{base} {share:.5f}" for base, share in zip(BASES, background, strict=True))
    blocks = [
        "MEME version 4",
        f"ALPHABET= {BASES}",
        "strands: +",
        f"Background letter frequencies\n{shares}",
    ]
    for motif in motifs:
        exponent = math.floor(motif.log10_evalue)
        evalue = f"{10 ** (motif.log10_evalue - exponent):.1f}e{exponent:+04d}"
        rows = "\n".join(" ".join(f"{share:.6f}" for share in column) for column in motif.shares)
        sizes = f"alength= 4 w= {len(motif.shares)} nsites= {motif.sites} E= {evalue}"
        blocks.append(f"MOTIF {motif.name}\nletter-probability matrix: {sizes}\n{rows}")
    return "\n\n".join(blocks) + "\n"


def read_meme(path: FilePath) -> list[Motif]:
    """The letter-probability matrices of a DNA or RNA motif file, minimal or as MEME itself writes it."""
    lines = list(numbered_lines(path))
    motifs: list[Motif] = []
    name = ""
    for index, (number, line) in enumerate(lines):
        words = line.split()
        if words[0] == "MOTIF" and len(words) > 1:
            name = words[1]
        elif words[0] == "letter-probability":
            sizes = dict(re.findall(r"(\w+)=\s*(\d+)\b", line))
            try:
                width = int(sizes["w"])
                shares = np.array([text.split() for _, text in lines[index + 1 : index + 1 + width]], float)
                whole = name and shares.shape == (width, 4) and (abs(shares.sum(axis=1) - 1) < 0.03).all()
            except (KeyError, ValueError):
                whole = False
            if not whole:
                raise DataError(
                    f"{display_name(path)}, line {number}: a motif needs a MOTIF line, w= and that many rows "
                    "of four probabilities; write the file again"
                )
            motifs.append(Motif(name, shares, int(sizes.get("nsites", 0)), math.nan))
            name = ""
    if not motifs or name:
        raise DataError(f"{display_name(path)}: a motif's matrix is missing; give a whole file in MEME's text format")
    return motifs
