"""Write Greenroom roles in Python, and run societies from it."""

from greenroom._context import Context, Json, Vector
from greenroom._role import Role
from greenroom._run import GreenroomError, InputError, Run, RunFailed, run

__all__ = ["Context", "GreenroomError", "InputError", "Json", "Role", "Run", "RunFailed", "Vector", "run"]
