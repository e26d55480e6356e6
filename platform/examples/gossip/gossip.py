"""Walks straight on, and tells whoever is nearest a rumour."""

from greenroom import Context, Json, Role


class Gossip(Role):
    def start(self, cx: Context) -> None:
        self.hops = 0 if cx.params.get("source") else None

    def step(self, cx: Context) -> None:
        cx.move_along(cx.percept["body"]["facing"])
        other = cx.nearest_known()
        if self.hops is not None and other is not None:
            cx.send(other, "rumour", {"hops": self.hops + 1})

    def on_rumour(self, cx: Context, rumour: Json, sender: str) -> None:
        if self.hops is None:
            self.hops = rumour["hops"]
            cx.count("told", 1)


Gossip().serve()
