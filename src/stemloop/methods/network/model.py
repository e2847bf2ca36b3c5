"""The trained network, joined with the family profiles and calibrated."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stemloop.methods.modelfile import require
from stemloop.methods.network.inputs import LENGTHS, USUAL_LENGTH, describe
from stemloop.methods.network.profiles import Profiles, Votes
from stemloop.methods.protocols import Assessment, Candidates, logistic
from stemloop.rna.hairpin import Hairpin, Partners, star_of
from stemloop.rna.kernel import kernel

Floats = NDArray[np.float64]

LONGEST_MATURE = {"plant": 24, "animal": 26}
LENGTH_VOTE_FLOOR = 0.05
FAMILY_VOTE_FLOOR = 0.3


@dataclass(frozen=True, slots=True)
class Reading:
    """The network's logits for one hairpin."""

    starts: NDArray[np.float32]
    lengths: NDArray[np.float32]  # (bases, LENGTHS)
    hairpin: float
    possible: NDArray[np.bool_]


@dataclass(frozen=True)
class Calibration:
    """Fitted on families that the network was not trained on.

    start: softmax(sharpness * logit + vote_weight * log(1 + votes / vote_floor))
    mature_prob: logistic(slope * logit(start) + intercept), with one line for hairpins with votes and one without
    score: logistic(network_weight * logit + family_weight * log(1 + family votes / floor) - threshold)
    """

    sharpness: float
    vote_weight: float
    vote_floor: float
    lines: list[list[float]]
    network_weight: float
    family_weight: float
    threshold: float

    def start_chances(self, reading: Reading, votes: Votes) -> tuple[Floats, bool]:
        """The softmax over possible starts, and whether known miRNAs had a real say in it."""
        logits = self.sharpness * reading.starts[reading.possible].astype(float)
        voted = False
        if len(votes.starts):
            support = np.bincount(votes.starts, votes.weights, len(reading.possible))[reading.possible]
            logits += self.vote_weight * np.log1p(support / self.vote_floor)
            voted = bool(support.max() > self.vote_floor)
        odds = np.exp(logits - logits.max())
        return odds / odds.sum(), voted

    def exact_chances(self, chances: Floats, voted: bool) -> Floats:
        slope, intercept = self.lines[voted]
        odds = np.exp(intercept) * (chances / (1 + 1e-9 - chances)) ** slope
        return odds / (1 + odds)

    def score_logit(self, hairpin_logit: float, family_votes: float) -> float:
        return self.network_weight * hairpin_logit + self.family_weight * family_strength(family_votes) - self.threshold


def family_strength(votes: float) -> float:
    return float(np.log1p(votes / FAMILY_VOTE_FLOOR))


@dataclass(frozen=True)
class NetworkModel:
    kingdom: str
    onnx: NDArray[np.uint8]
    weights: NDArray[np.float32]  # the same networks as plain arrays, for fine-tuning
    profiles: Profiles
    calibration: Calibration

    def __post_init__(self) -> None:
        require(self.kingdom in USUAL_LENGTH, "kingdom")

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        # One hairpin a call and one thread a hairpin: nothing depends on batches, and threads scale.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        return onnxruntime.InferenceSession(self.onnx.tobytes(), options, providers=["CPUExecutionProvider"])

    def read(self, hairpin: Hairpin) -> Reading:
        channels, links, possible = describe(hairpin.codes, hairpin.partners, hairpin.enclosed, USUAL_LENGTH[self.kingdom])
        starts, lengths, whole = self._session.run(None, {"channels": channels, "links": links, "possible": possible})
        return Reading(starts, lengths, float(whole[0]), possible[:, 0] > 0)

    def assess(self, hairpin: Hairpin) -> Assessment:
        """For a hairpin that `has_duplex`."""
        reading, votes = self.read(hairpin), self.profiles.votes(hairpin.codes)
        chances = self.calibration.exact_chances(*self.calibration.start_chances(reading, votes))
        order = np.argsort(-chances, kind="stable")

        lengths = reading.lengths[:, : LONGEST_MATURE[self.kingdom] + 1 - LENGTHS[0]].astype(float)
        if len(votes.starts):
            support = np.zeros_like(lengths)
            columns = np.clip(self.profiles.lengths[votes.entries] - LENGTHS[0], 0, lengths.shape[1] - 1)
            np.add.at(support, (votes.starts, columns), votes.weights)
            lengths += 2 * np.log1p(support / LENGTH_VOTE_FLOOR)
        spans = _likeliest_spans(hairpin.partners, np.flatnonzero(reading.possible)[order], lengths)

        family, family_votes = self.profiles.family(votes, reading.possible)
        score = logistic(self.calibration.score_logit(reading.hairpin, family_votes))
        return Assessment(score, Candidates(spans, chances[order]), family)


@kernel
def _likeliest_spans(partners: Partners, starts: NDArray[np.int64], lengths: Floats) -> NDArray[np.int32]:
    """For each start, the likeliest length that leaves a star. The shortest always does."""
    spans = np.empty((len(starts), 4), np.int32)
    for row, start in enumerate(starts):
        best = -np.inf
        for column in range(lengths.shape[1]):
            end = start + LENGTHS[0] + column
            if column == 0 or lengths[start, column] > best:
                star_start, star_end = star_of(partners, start, end)
                if star_start >= 0:
                    best = lengths[start, column]
                    spans[row, 0], spans[row, 1], spans[row, 2], spans[row, 3] = start, end, star_start, star_end
    return spans
