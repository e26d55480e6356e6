"""Batches a second for many Gamebots clients, alone and among clients that misbehave. Linux only.

python platform/benches/bots.py target/release/greenroom [BOTS [SECONDS]]
"""

import asyncio
import contextlib
import json
import os
import random
import re
import sys
import tempfile
import time
from pathlib import Path

PESTS = {
    "garbage": random.Random(1).randbytes(20_000),
    "endless line": b"x" * 50_000,
    "flood": b"RUNTO {Location 0 0 90}\r\n" * 100_000,
    "nearly a flood": b"GETPATH {Id 1} {X 4600}\r\nMESSAGE {Text spam} {Global True}\r\n" * 1200,
    "never reads": b"PING\r\n" * 100,
    "no INIT": b"",
}
NODE, PLAYER = (re.compile(pattern + rb" \{Id ([^}]+)\}") for pattern in (b"NAV", b"PLR"))


async def bot(port: int, number: int, arrivals: list[float]) -> None:
    """Runs to a node that it sees, and shoots at whoever is nearest."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=1 << 20)
    writer.write(f"INIT {{Name bot{number}}} {{Team {number % 2}}}\r\n".encode())
    with contextlib.closing(writer):
        while True:
            batch = await reader.readuntil(b"\nEND ")
            arrivals.append(time.monotonic())
            if (len(arrivals) + number) % 10 == 0 and (nodes := NODE.findall(batch)):
                writer.write(b"RUNTO {Target %s}\r\n" % random.choice(nodes))
            seen = PLAYER.search(batch)
            writer.write(b"SHOOT {Target %s}\r\n" % seen[1] if seen else b"STOPSHOOT\r\n")


async def pest(port: int, kind: str) -> None:
    """None of them reads, and each comes back when it is cut off."""
    while True:
        with contextlib.suppress(ConnectionError):
            _, writer = await asyncio.open_connection("127.0.0.1", port)
            with contextlib.closing(writer):
                writer.write(b"" if kind == "no INIT" else b"INIT {Name pest}\r\n")
                while True:
                    await asyncio.sleep(0.1)
                    writer.write(PESTS[kind])
                    await writer.drain()


def usage(pid: int) -> tuple[float, float]:
    """Seconds of CPU, and megabytes."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return seconds, int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6


async def measure(program: str, count: int, seconds: float, pests: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        # Shots do no harm, since the dead get no batches.
        flags = "-q --json --port 0 --bot-port 0 --viz-port 0 --set world.bodies.damage=0"
        server = await asyncio.create_subprocess_exec(
            program, "serve", *flags.split(), "--out", folder, stdout=-1, stderr=asyncio.subprocess.DEVNULL
        )
        assert server.stdout
        port = int(json.loads(await server.stdout.readline())["bots"].rsplit(":", 1)[1])
        arrivals: list[list[float]] = [[] for _ in range(count)]
        tasks = [asyncio.create_task(bot(port, number, own)) for number, own in enumerate(arrivals)]
        tasks += [asyncio.create_task(pest(port, kind)) for kind in pests]
        await asyncio.sleep(2)
        start, marks = time.monotonic(), [usage(server.pid)]
        for _ in range(3):
            await asyncio.sleep(seconds / 3)
            marks.append(usage(server.pid))
        spent = time.monotonic() - start
        for task in tasks:
            task.cancel()
        server.terminate()
        await server.wait()
    times = [[when for when in own if start <= when <= start + spent] for own in arrivals]
    gap = max(later - earlier for own in times for earlier, later in zip(own, own[1:]))
    return (
        f"the slowest got {min(map(len, times)) / spent:.2f} batches a second, with no gap over {gap:.2f} s; "
        f"{(marks[-1][0] - marks[0][0]) / spent:.0%} of a core; "
        f"{', '.join(f'{mark[1]:.0f}' for mark in marks[1:])} MB"
    )


if __name__ == "__main__":
    program, count, seconds = [*sys.argv[1:], *["", "256", "60"][len(sys.argv) - 1 :]]
    for name, pests in [("alone", []), ("with two of each pest", 2 * list(PESTS))]:
        print(f"{count} bots, {name}: {asyncio.run(measure(program, int(count), float(seconds), pests))}")
