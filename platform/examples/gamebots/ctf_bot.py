"""A Gamebots client that plays Capture the Flag: python3 ctf_bot.py [--team 1] [--port 3000]"""

import argparse
import math
import re
import socket

Message = tuple[str, dict[str, str]]
ATTRIBUTE = re.compile(r"\{([^ {}]+) ([^{}]*)\}")


def distance(one: str, other: str) -> float:
    return math.dist(*([float(part) for part in place.split(",")[:2]] for place in (one, other)))


class Bot:
    def __init__(self, server: socket.socket) -> None:
        self.server = server
        self.level = ""
        self.path: list[str] = []
        self.goal = ""

    def send(self, kind: str, **attributes: object) -> None:
        pairs = "".join(f" {{{name} {value}}}" for name, value in attributes.items())
        self.server.sendall(f"{kind}{pairs}\r\n".encode())

    def play(self, name: str, team: int) -> None:
        batch: list[Message] = []
        for line in self.server.makefile(encoding="ascii"):
            kind, attributes = line.split()[0], dict(ATTRIBUTE.findall(line))
            batch.append((kind, attributes))
            if kind == "NFO":
                self.level = attributes["Level"]
                self.send("INIT", Name=name, Team=team)
            elif kind == "PTH":
                self.path = [step.split()[1] for key, step in attributes.items() if key != "ID"]
            elif kind in ("DIE", "WAL"):
                self.goal = ""
            elif kind == "BEG":
                batch.clear()
            elif kind == "END":
                self.think(batch)
                self.send("DONE", Time=attributes["Time"])  # Only lock-step needs this.
            elif kind == "FIN":
                return

    def think(self, batch: list[Message]) -> None:
        me, game = dict(batch)["SLF"], dict(batch)["GAM"]
        foe = str(1 - int(me["Team"]))
        foes = [seen for kind, seen in batch if kind == "PLR" and seen["Team"] == foe]
        if foes:
            self.send("SHOOT", Target=foes[0]["Id"])
        else:
            self.send("STOPSHOOT")

        loose = [seen["Id"] for kind, seen in batch if kind == "FLG" and seen["State"] == "Dropped"]
        base = f"{self.level}.FlagBase{me['Team'] if 'HaveFlag' in game else foe}"
        goal = loose[0] if loose else base
        if self.path and distance(self.path[0], me["Location"]) < 10:
            self.path.pop(0)
        if goal != self.goal or not self.path:
            self.goal = goal
            self.send("GETPATH", Id="way", Target=goal)
        elif any(kind == "PLR" and distance(seen["Location"], me["Location"]) < 60 for kind, seen in batch):
            x, y, z = (float(part) for part in me["Location"].split(","))
            turn = float(dict(batch)["END"]["Time"])  # Somebody is in the way: try each direction in time.
            self.send("RUNTO", Location=f"{x + 200 * math.cos(turn)} {y + 200 * math.sin(turn)} {z}")
        else:
            self.send("RUNTO", Location=self.path[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=3000)
    parser.add_argument("--name", default="Runner")
    parser.add_argument("--team", type=int, choices=[0, 1], default=0, help="0 is red, and 1 blue")
    options = parser.parse_args()
    try:
        with socket.create_connection((options.host, options.port)) as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            Bot(connection).play(options.name, options.team)
    except ConnectionError as error:
        raise SystemExit(f"{error.strerror}: is `greenroom serve` running on port {options.port}?") from None
