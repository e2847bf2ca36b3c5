"""The traditional features: every base measure, and each amount divided by three sizes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from stemloop.methods.motifmirnapred.measures import QUICK_GROUPS, SLOW_GROUPS, Group, sizes
from stemloop.rna.folding import fold
from stemloop.rna.hairpin import Hairpin

DIVISORS = ("length", "stem_length", "pairs")
# These would only repeat another column or turn it upside down.
_POINTLESS = {"length/stem_length", "length/pairs", "stem_length/pairs"}


@dataclass(frozen=True, slots=True)
class Feature:
    group: Group
    measure: str
    divisor: str | None = None


@cache
def catalogue(groups: tuple[Group, ...] = QUICK_GROUPS + SLOW_GROUPS) -> dict[str, Feature]:
    """The features of some groups by name, such as "MFE" and "MFE/length"."""
    sample = fold("GGGAGGUAGUAGGUUGUAUAGUUUGGAAUAUUACCACCGGUGAACUAUGCAAUUUUCUACCUUACC")
    features: dict[str, Feature] = {}
    for group in groups:
        measures = group(sample)
        features |= {name: Feature(group, name) for name in (*measures.ratios, *measures.amounts)}
        for name in measures.amounts:
            features |= {f"{name}/{by}": Feature(group, name, by) for by in DIVISORS if by != name}
    return {name: feature for name, feature in features.items() if name not in _POINTLESS}


def compute(hairpin: Hairpin, features: Sequence[Feature]) -> NDArray[np.float32]:
    """Only the groups that the features need are run."""
    values: dict[str, float] = {}
    for group in {sizes, *(feature.group for feature in features)}:
        measures = group(hairpin)
        values |= measures.amounts | measures.ratios
    return np.array([values[f.measure] / (max(1, values[f.divisor]) if f.divisor else 1) for f in features], np.float32)
