"""The built-in `nearest`: the shorter a provider's route, the better."""

from collections.abc import Mapping

from greenroom import Json, Scorer


class Nearest(Scorer):
    def score(self, request: Mapping[str, Json], candidate: Mapping[str, Json]) -> float:
        # A provider that has not said where it is comes last.
        return -1e9 if candidate["metres"] is None else -float(candidate["metres"])


Nearest().serve()
