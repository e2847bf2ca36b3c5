"""Trained MaturePred, and MatureBayes (Gkirtzou et al. 2010), the baseline that its paper compares with."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stemloop.methods.maturepred.features import STATES, candidate_spans, columns_of, compute
from stemloop.methods.modelfile import require
from stemloop.methods.protocols import Candidates
from stemloop.methods.svm import Samples, Svm
from stemloop.rna.hairpin import Hairpin


@dataclass(frozen=True)
class WindowLocator(ABC):
    """Slides a window along the hairpin and ranks the candidates by a classifier's decision value."""

    window: int
    features: list[str]
    sharpness: float  # turns decision values into probabilities, by softmax

    @abstractmethod
    def decide(self, samples: Samples) -> NDArray[np.float64]: ...

    def locate(self, hairpin: Hairpin) -> Candidates:
        spans = candidate_spans(hairpin, self.window)
        decisions = self.decide(compute(hairpin, spans, self.window, tuple(self.features)))
        order = np.argsort(-decisions, kind="stable")
        odds = np.exp(self.sharpness * (decisions[order] - decisions.max(initial=-np.inf)))
        return Candidates(spans[order], odds / odds.sum())


@dataclass(frozen=True)
class MaturePred(WindowLocator):
    svm: Svm

    def __post_init__(self) -> None:
        self.svm.check_width(*map(len, columns_of(self.window, tuple(self.features))))

    def decide(self, samples: Samples) -> NDArray[np.float64]:
        return self.svm.decide(samples)


@dataclass(frozen=True)
class MatureBayes(WindowLocator):
    state_odds: NDArray[np.float64]  # log odds by (position, state)
    distance_odds: NDArray[np.float64]  # log odds by `dis`; the last stands for all that are larger

    def __post_init__(self) -> None:
        require(self.state_odds.shape == (len(self.features) - 1, STATES), "positions")

    def decide(self, samples: Samples) -> NDArray[np.float64]:
        by_state = self.state_odds[np.arange(len(self.state_odds)), samples.categories].sum(axis=1)
        return by_state + self.distance_odds.take(samples.numbers[:, 0].astype(int), mode="clip")
