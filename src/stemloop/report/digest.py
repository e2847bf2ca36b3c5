"""What a report keeps of a run of any size: counts, and the best results."""

import heapq
from collections import Counter

from stemloop.results import Result, Verdict, prediction_of

LISTED = 1000
_BACKING = {Verdict.CONFIRMED: 2, Verdict.SUPPORTED: 1}


class Digest:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter(results=0, is_mirna=0)
        self._heap: list[tuple[int, float, int, Result]] = []

    def add(self, result: Result) -> None:
        p = prediction_of(result)
        facts: list[object] = ["results", p.status, p.is_mirna and "is_mirna", p.family and "in_family"]
        facts += [p.known and p.known.relation, p.evidence and p.evidence.verdict]
        facts += [p.is_mirna and p.duplexes[0].criteria == "pass" and "is_mirna_and_criteria"]
        for fact in facts:
            if isinstance(fact, str):
                self.counts[fact] += 1
        backing = _BACKING.get(p.evidence.verdict, 0) if p.evidence else 0
        entry = (backing, -1 if p.score is None else p.score, -self.counts["results"], result)
        (heapq.heappush if len(self._heap) < LISTED else heapq.heappushpop)(self._heap, entry)

    def best(self) -> list[Result]:
        """Those that reads back come first, then the highest scores."""
        return [entry[-1] for entry in sorted(self._heap, reverse=True)]
