"""MaturePred's experiments: cross-validation on miRBase 14, and tests on what is new in releases 15-17."""

import datasets
import numpy as np
from markdown import heading, percent, row

from stemloop.methods.maturepred.features import select
from stemloop.training.families import clustered
from stemloop.training.maturepred import manageable, train_maturebayes, train_maturepred, windows_of
from stemloop.training.metrics import judge_starts

COLUMNS = ("Setting", "Records", "Arm right %", "Exact %", "±2 %", "±8 %", "E, nt", "Exact of all %")


def ranked(model, groups):
    return [
        g.spans[np.argsort(-model.decide(select(g.samples, model.window, tuple(model.features))), kind="stable")]
        for g in groups
    ]


def report(name, groups, rankings, top=1, per_arm=False):
    starts = [spans[:top, 0].tolist() for spans in rankings]
    if per_arm:
        starts = [[*s[s[:, 0] < s[:, 2]][:1, 0], *s[s[:, 0] > s[:, 2]][:1, 0]] for s in rankings]
    found = judge_starts([group.precursor for group in groups], starts, any_arm=top > 1)
    shares = (found.right_arm, found.within(0), found.within(2), found.within(8))
    row(name, found.records, *map(percent, shares), f"{found.mean_deviation:.2f}", percent(found.exact))


def verified(data, name, kingdom):
    return [entry for entry in datasets.release(data, name) if entry.kingdom == kingdom and entry.experimental]


def plants(data):
    training = [windows_of(entry) for entry in clustered(verified(data, "mirbase14", "plant"))]
    new = [windows_of(entry) for entry in datasets.new_in_15_to_17(data, "plant")]
    heading("Plants, trained on release 14 and tested on what is new in 15-17", *COLUMNS)
    for size in (27, 48, 72, 136, 86):
        model = train_maturepred(training, size)
        report(f"{size} features", new, rankings := ranked(model, new))
    report("86, random negatives", new, ranked(train_maturepred(training, random_negatives=True), new))
    report("MatureBayes", new, bayes := ranked(train_maturebayes(training), new))
    report("86, one per arm", new, rankings, per_arm=True)
    report("MatureBayes, one per arm", new, bayes, per_arm=True)
    report("86, best of 10", new, rankings, top=10)
    old = [windows_of(entry) for entry in verified(data, "mirbase13", "plant")]
    report("86, best of 10, on release 13 (training data)", old, ranked(model, old), top=10)

    heading("Plants, ten-fold cross-validation on release 14", *COLUMNS)
    shuffled = [training[k] for k in np.random.default_rng(0).permutation(len(training))]
    for name, train in ("86", train_maturepred), ("MatureBayes", train_maturebayes):
        tested, rankings = [], []
        for fold in range(10):
            tested += shuffled[fold::10]
            rankings += ranked(train([g for k, g in enumerate(shuffled) if k % 10 != fold]), shuffled[fold::10])
        report(name, tested, rankings)
        report(f"{name}, one per arm", tested, rankings, per_arm=True)


def animals(data):
    training = [windows_of(entry) for entry in manageable(clustered(verified(data, "mirbase14", "animal")), "animal")]
    model, bayes = train_maturepred(training), train_maturebayes(training)
    new = [windows_of(entry) for entry in datasets.new_in_15_to_17(data, "animal")]
    mammals = [group for group in new if group.precursor.species in ("hsa", "mmu")]
    old = [windows_of(entry) for entry in verified(data, "mirbase13", "animal")]
    heading("Animals, trained on release 14", *COLUMNS)
    report("88, new in 15-17", new, rankings := ranked(model, new))
    report("88, new in 15-17, best of 10", new, rankings, top=10)
    report("88, release 13 (training data), best of 10", old, ranked(model, old), top=10)
    report("88, new human and mouse, one per arm", mammals, rankings := ranked(model, mammals), per_arm=True)
    report("MatureBayes, the same", mammals, ranked(bayes, mammals), per_arm=True)
    report("88, new human and mouse, best of 10", mammals, rankings, top=10)


if __name__ == "__main__":
    folder = datasets.arguments(__doc__).parse_args().data
    plants(folder)
    animals(folder)
