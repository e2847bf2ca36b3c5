"""What the shipped MotifmiRNAPred gives up by leaving out the slow features, on held-out training families."""

from dataclasses import replace

import datasets
from markdown import heading, percent, row

from stemloop.training.metrics import auroc, found_at_one_percent
from stemloop.training.motifmirnapred import VARIANTS, Table, discover_both, labelled

if __name__ == "__main__":
    data = datasets.arguments(__doc__).parse_args().data
    corpus = datasets.corpus(data, "plant", datasets.precursors(data, held_out=True))
    (training, real), (test, truth) = labelled(corpus, 1500, False), labelled(corpus, 800, True)
    motifs = discover_both(training, real)
    heading("Plants: 1,500 + 1,500 to train, 800 + 800 to test", "Features", "AUROC", "Found at 1%")
    variants = {name: VARIANTS[name] for name in ("combined", "quick")}
    for name, variant in (
        variants | {"quick, motifs present or absent": replace(VARIANTS["quick"], presence=True)}
    ).items():
        table = Table.of(training, real, variant, motifs)
        columns = table.select()
        decisions = Table.of(test, truth, variant, motifs).decide(table.fit(columns), columns)
        scores = decisions[truth], decisions[~truth]
        row(name, f"{auroc(*scores):.3f}", percent(found_at_one_percent(*scores)))
