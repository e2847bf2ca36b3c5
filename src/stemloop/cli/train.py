import logging
import shutil
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from stemloop.cli.figures import print_figures
from stemloop.cli.options import Decoys, KingdomOption, Matures, Species, Threads, comma_separated
from stemloop.errors import UsageError
from stemloop.results import Trainable

log = logging.getLogger(__name__)


def train(
    precursors: Annotated[
        Path, Argument(help="miRBase's miRNA.dat, hairpin FASTA, or a table of id, sequence and mature.")
    ],
    kingdom: KingdomOption,
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The model file to write.")],
    method: Annotated[Trainable | None, Option(help="Default: network if there is a --genome, and else svm.")] = None,
    mature: Matures = None,
    species: Species = None,
    clade: Annotated[
        str | None, Option(metavar="NAME", help="Keep this clade, such as Poaceae; needs --organisms.")
    ] = None,
    organisms: Annotated[
        Path | None, Option(metavar="FILE", help="miRBase's organisms.txt. Default: beside PRECURSORS.")
    ] = None,
    genome: Annotated[list[Path] | None, Option(metavar="FILE", help="Mine decoys from up to 50 Mb of this.")] = None,
    repeats: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Transposons, tRNAs and rRNAs, as more decoys.")
    ] = None,
    decoys: Decoys = None,
    features: Annotated[
        list[str] | None,
        Option(
            metavar="SET",
            help="MaturePred: 27, 48, 72, 86, 136, 160 (animals 28, 50, 74, 88, 138, 162). "
            "MotifmiRNAPred: ngrams, motifs, traditional, combined, quick. Default: 86 or 88, and quick.",
        ),
    ] = None,
    random_negatives: Annotated[
        bool, Option("--random-negatives", help="MaturePred: skip two-stage selection.")
    ] = False,
    fine_tune: Annotated[bool, Option("--fine-tune", help="Start from the shipped network.")] = False,
    networks: Annotated[int, Option(min=1, max=32, metavar="N", help="Networks in the ensemble.")] = 6,
    steps: Annotated[
        int | None, Option(min=20, metavar="N", help="Steps for each network. Default: 3000, or 300 to fine-tune.")
    ] = None,
    test: Annotated[
        bool, Option(help="First train a twin without a fifth of the families, for figures on those.")
    ] = True,
    threads: Threads = None,
    force: Annotated[bool, Option("--force", help="Replace MODEL if it is a stemloop model.")] = False,
) -> None:
    """Train your own model. Needs the train extra."""
    method = method or (Trainable.NETWORK if genome or fine_tune else Trainable.SVM)
    if (method == Trainable.NETWORK and not genome) or (method == Trainable.MOTIFMIRNAPRED and not (genome or decoys)):
        raise UsageError(f"{method} learns from decoys too; give a --genome to mine them from")
    if method == Trainable.NETWORK and (features or random_negatives):
        raise UsageError("--features and --random-negatives are for the svm methods; leave them out")
    if method != Trainable.NETWORK and (fine_tune or steps):
        raise UsageError("--fine-tune and --steps are for the network; leave them out")
    if repeats and not genome:
        raise UsageError("--repeats adds to the decoys of a genome; give --genome too")
    if species and clade:
        raise UsageError("give --species or --clade, not both")
    if genome and decoys:
        raise UsageError("decoys come from one place; give --genome or --decoys")
    if output.is_dir() or (output.exists() and not force):
        raise UsageError(f"{output}: this exists; choose another -o, or add --force to replace a model")

    from stemloop.formats.mirbase import species_of_clade
    from stemloop.formats.precursors import read_precursors
    from stemloop.formats.sources import check_files, records_of
    from stemloop.methods import modelfile
    from stemloop.prediction.models import ModelChoice
    from stemloop.prediction.parallel import thread_count
    from stemloop.results import Method
    from stemloop.training import custom
    from stemloop.training.decoys import read_background
    from stemloop.training.families import clustered

    if output.exists():
        modelfile.load(output)  # Nothing else is ever replaced.
    output.parent.mkdir(parents=True, exist_ok=True)
    check_files([precursors, *(genome or ()), *(repeats or ())])
    codes = {code.lower() for code in comma_separated(species)}
    codes |= species_of_clade(organisms or precursors.with_name("organisms.txt"), clade) if clade else set()
    work = output.with_name(f".{output.name}.work")
    plan = custom.Plan(
        kingdom,
        method,
        read_background(genome or []),
        list(records_of(repeats or [])),
        [record.sequence for record in records_of(decoys or [])],
        comma_separated(features),
        random_negatives,
        fine_tune,
        networks,
        steps,
        thread_count(threads),
        work,
    )
    entries = clustered(custom.usable(read_precursors(precursors, kingdom, mature, codes), plan))
    figures = custom.held_out_figures(entries, plan) if test else None
    log.info(
        "training on all %d precursors, of %d families",
        len(entries),
        len({entry.cluster for entry in entries}),
    )
    parts = plan.train(entries, plan.corpus(entries), plan.decoys)
    inherited = ModelChoice(kingdom, Method.NETWORK).files()[0].trained_on if fine_tune else []
    modelfile.save(output, kingdom, parts, list({*inherited, *(entry.id for entry in entries)}))
    shutil.rmtree(work, ignore_errors=True)
    log.info("wrote %s (%s); use it with --model", output, ", ".join(parts))
    if figures:  # Last, so that a closed pipe cannot cost the model.
        print_figures(figures)
