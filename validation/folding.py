"""The folder against ViennaRNA on every precursor in miRBase."""

import datasets
import RNA
from markdown import heading, row

from stemloop.formats.fasta import read_fasta
from stemloop.rna.folding import fold

if __name__ == "__main__":
    records = list(read_fasta(datasets.arguments(__doc__).parse_args().data / "mirbase22/hairpin.fa.gz"))
    energies = structures = ties = 0
    for record in records:
        ours, (structure, energy) = fold(record.sequence), RNA.fold(record.sequence)
        energies += abs(ours.mfe - energy) < 0.001
        structures += ours.structure == structure
        ties += (
            ours.structure != structure and abs(RNA.energy_of_struct(record.sequence, ours.structure) - energy) < 0.001
        )
    heading("miRBase 22", "Precursors", "Same energy", "Same structure", "Another structure of the same energy")
    row(len(records), energies, structures, ties)
