"""Fitting boosted trees with scikit-learn, and copying them into plain arrays."""

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier

from stemloop.methods.trees import Floats, Trees


def fit_trees(
    rows: Floats,
    real: NDArray[np.bool_],
    weights: NDArray[np.float64] | None,
    count: int,
    depth: int,
    rate: float,
) -> Trees:
    # Large leaves keep a tree from singling out one family's many copies.
    leaf = max(5, len(rows) // 400)
    booster = HistGradientBoostingClassifier(
        learning_rate=rate, max_iter=count, max_depth=depth, min_samples_leaf=leaf, max_features=0.15, max_bins=63,
        early_stopping=False, random_state=0,
    ).fit(rows, real, weights)  # fmt: skip
    inner = 2**depth - 1
    features, thresholds = np.zeros((count, inner), np.uint8), np.zeros((count, inner), np.float32)
    leaves = np.zeros((count, inner + 1), np.float32)
    for tree, (predictor,) in enumerate(booster._predictors):
        sources = [predictor.nodes[0]]  # A leaf above the last level is repeated as both of its own children.
        for place in range(inner):
            node = sources[place]
            features[tree, place], thresholds[tree, place] = node["feature_idx"], node["num_threshold"]
            sources += (
                [node, node] if node["is_leaf"] else [predictor.nodes[node["left"]], predictor.nodes[node["right"]]]
            )
        leaves[tree] = [node["value"] for node in sources[inner:]]
    leaves[0] += booster._baseline_prediction.item()
    return Trees(features, thresholds, leaves)
