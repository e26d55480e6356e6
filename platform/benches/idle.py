"""A trivial role, for the benchmark."""

from greenroom import Context, Role


class Idle(Role):
    def step(self, cx: Context) -> None:
        cx.count("steps", 1)


Idle().serve()
