"""Write Greenroom roles and scorers in Python, and run societies and studies from it."""

from greenroom._context import Context, Json, Vector
from greenroom._frames import Frames
from greenroom._program import GreenroomError, InputError
from greenroom._role import Role
from greenroom._run import Run, RunFailed, run
from greenroom._scorer import Scorer
from greenroom._study import study

__all__ = [
    "Context",
    "Frames",
    "GreenroomError",
    "InputError",
    "Json",
    "Role",
    "Run",
    "RunFailed",
    "Scorer",
    "Vector",
    "run",
    "study",
]
