"""The Python end of a mediator's ``scorer = { command = [...] }``."""

import json
import math
import sys
from collections.abc import Mapping

from greenroom import _stdio
from greenroom._context import Json


class Scorer:
    """A rule for choosing providers. Override `score`, and end the file with ``YourScorer().serve()``.

    The mediator invites the candidates with the highest scores. An exception shows its traceback, and the
    mediator is restarted.
    """

    def score(self, request: Mapping[str, Json], candidate: Mapping[str, Json]) -> float | None:
        """How good a candidate is for a request. One with ``None`` is not invited."""
        raise NotImplementedError("give the class a method `score(self, request, candidate)`")

    def learn(self, outcome: Mapping[str, Json]) -> None:
        """Takes the outcome of a team that has ended, before the next request is scored."""

    def serve(self) -> None:
        """Answers the mediator over standard input and output until the run ends."""
        if sys.stdin.isatty():
            sys.exit("This is a scorer: name it in a mediator's `scorer`, and run that society with --trust.")
        answers = _stdio.Answers()
        for line in sys.stdin.buffer:
            question = json.loads(line)
            answers.watch_files(bool(question.get("list_modules")))
            try:
                result = f'"scores":{_stdio.encode(self._answer(question))}'
            except Exception as error:
                result = _stdio.error_entry(error, __file__)
            answers.send(result)

    def _answer(self, question: Mapping[str, Json]) -> list[float | None]:
        for outcome in question["outcomes"]:
            self.learn(outcome)
        return [_for_json(self.score(question["request"], one), one) for one in question["candidates"]]


def _for_json(score: float | None, candidate: Mapping[str, Json]) -> float | None:
    """JSON has no infinities, so the largest number stands for one, and nobody for the other."""
    if score is None or score == -math.inf:
        return None
    if isinstance(score, str | bytes) or math.isnan(score):
        raise ValueError(f"`score` gave {score!r} for {candidate['name']}, which is not a number")
    return min(float(score), sys.float_info.max)
