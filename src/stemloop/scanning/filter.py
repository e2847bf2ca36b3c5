"""The cheap filter: a one-layer perceptron that drops most stems before they are folded."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stemloop.methods.modelfile import require
from stemloop.rna.kernel import kernel
from stemloop.rna.stems import MEASURES

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class StemFilter:
    hidden: Floats  # (MEASURES + 1, units); the last row is the bias
    output: Floats  # (units + 1,)
    min_score: float = 0.5  # the default threshold of a scan with this filter and its network

    def __post_init__(self) -> None:
        require(self.hidden.shape == (MEASURES + 1, len(self.output) - 1), "filter weights")

    def margins(self, measures: Floats) -> Floats:
        """Positive for the stems that pass."""
        return _margins(measures, self.hidden, self.output)


@kernel
def _margins(measures: Floats, hidden: Floats, output: Floats) -> Floats:
    # A library's matrix product rounds differently in batches of different sizes; chunks must not matter.
    units = hidden.shape[1]
    margins, sums = np.empty(len(measures), np.float32), np.empty(units, np.float32)
    for stem in range(len(measures)):
        for unit in range(units):
            sums[unit] = hidden[MEASURES, unit]
        for measure in range(MEASURES):
            value = measures[stem, measure]
            for unit in range(units):
                sums[unit] += value * hidden[measure, unit]
        margin = output[units]
        for unit in range(units):
            margin += max(sums[unit], np.float32(0)) * output[unit]
        margins[stem] = margin
    return margins
