"""Chooses providers by UCB1, from Auer, Cesa-Bianchi and Fischer, "Finite-time Analysis of the Multiarmed
Bandit Problem". Each provider is an arm, which pays 1 when its part in a team goes well.
"""

import math
from collections import Counter
from collections.abc import Mapping

from greenroom import Json, Scorer


class UpperConfidenceBound(Scorer):
    def __init__(self) -> None:
        self.successes: Counter[str] = Counter()
        self.teams = 0

    def learn(self, outcome: Mapping[str, Json]) -> None:
        self.teams += 1
        self.successes.update(member["name"] for member in outcome["members"] if member["went_well"])

    def score(self, request: Mapping[str, Json], candidate: Mapping[str, Json]) -> float:
        # An invitation that was ignored is a pull that paid nothing.
        pulls: float = candidate["reliability"]["trials"]
        if pulls == 0:
            return math.inf
        mean = self.successes[candidate["name"]] / pulls
        return mean + math.sqrt(2 * math.log(self.teams + 1) / pulls)


UpperConfidenceBound().serve()
