"""Times ``greenroom team`` on generated markets, beside SciPy's integer programming.

python3 platform/benches/markets.py target/release/greenroom [SEED]...
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scipy.optimize import Bounds, LinearConstraint, milp

Service = tuple[list[str], list[str], int]
Market = tuple[dict[str, list[str]], list[Service], list[str], list[str]]

# Rows, columns, density and the highest cost, as in the OR-Library's sets 4, 6, A to D, E, NRE and NRF.
COVERS = [
    (200, 1000, 0.02, 100),
    (200, 1000, 0.05, 100),
    (300, 3000, 0.02, 100),
    (300, 3000, 0.05, 100),
    (400, 4000, 0.02, 100),
    (400, 4000, 0.05, 100),
    (50, 500, 0.2, 1),
    (500, 5000, 0.1, 100),
    (500, 5000, 0.2, 100),
    (800, 8000, 0.02, 100),
]
# Services in all, and in the shortest of the planted solutions.
COMPOSITIONS = [(600, 40), (4000, 20), (8000, 30), (8000, 60)]
SCIPY_SECONDS = 10


def cover(luck: random.Random, rows: int, columns: int, density: float, dearest: int) -> Market:
    needs = [f"need{row}" for row in range(rows)]
    services: list[Service] = [
        ([], [need for need in needs if luck.random() < density], luck.randint(1, dearest))
        for _ in range(columns)
    ]
    return {need: [] for need in needs}, services, [], needs


def composition(luck: random.Random, size: int, shortest: int) -> Market:
    """Four solutions, with several services for each step, among services that do other things."""
    concepts: dict[str, list[str]] = {}

    def family() -> list[str]:
        names = [f"c{len(concepts) + depth}" for depth in range(5)]
        concepts.update({name: names[max(depth - 1, 0) : depth] for depth, name in enumerate(names)})
        return names

    given, wanted = [family() for _ in range(4)], [family() for _ in range(4)]
    spare, services = [family() for _ in range(size // 4)], []
    for length in range(shortest, shortest + 8, 2):
        ready, unused = list(given), list[list[str]]()
        for step in range(length):
            is_last = step == length - 1
            inputs = unused if is_last else unused[:1] * (luck.random() < 0.8) + luck.sample(ready, 3)
            outputs = wanted if is_last else [family() for _ in range(luck.randint(1, 3))]
            unused = [one for one in unused if one not in inputs] + outputs[:1]
            ready += outputs
            for _ in range(luck.randint(1, 8)):
                gives = [luck.choice(one[2:]) for one in outputs + luck.sample(spare, 2)]
                services.append(([luck.choice(one[:3]) for one in inputs], gives, 1))
    while len(services) < size:
        takes = [luck.choice(one) for one in luck.sample(spare + given * 20, luck.randint(1, 5))]
        services.append((takes, [luck.choice(one) for one in luck.sample(spare, luck.randint(2, 6))], 1))
    luck.shuffle(services)
    return concepts, services, [one[-1] for one in given], [one[2] for one in wanted]


def solve(program: str, market: Market) -> tuple[float, float, bool]:
    """The seconds that the whole command takes, the least cost found, and whether that is proved."""
    concepts, services, given, wanted = market
    lines = ["[concepts]"] + [f"{name} = {parents}" for name, parents in concepts.items()]
    for number, (inputs, outputs, cost) in enumerate(services):
        lines += [f"[roles.r{number}]", f"inputs = {inputs}", f"outputs = {outputs}"]
        lines += [f"[providers.p{number}]", f"role = 'r{number}'", f"cost = {cost}"]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "market.toml")
        path.write_text("\n".join([*lines, "[request]", f"inputs = {given}", f"outputs = {wanted}"]))
        start = time.perf_counter()
        cheapest = json.loads(subprocess.check_output([program, "team", path, "--json"]))["cheapest"]
        return time.perf_counter() - start, cheapest["cost"], cheapest["proved"]


def by_scipy(market: Market) -> str:
    _, services, _, needs = market
    columns = [set(outputs) for _, outputs, _ in services]
    rows = LinearConstraint([[need in column for column in columns] for need in needs], lb=1)
    costs, start = [cost for _, _, cost in services], time.perf_counter()
    found = milp(
        costs,
        constraints=rows,
        integrality=[1 for _ in costs],
        bounds=Bounds(0, 1),
        options={"time_limit": SCIPY_SECONDS},
    )
    return f"SciPy {found.fun:.0f}{' proved' * (found.status == 0)} in {time.perf_counter() - start:.1f} s"


def report(program: str, label: str, market: Market, is_cover: bool) -> None:
    seconds, cost, is_proved = solve(program, market)
    peer = by_scipy(market) if is_cover else ""
    print(f"{label:36} {cost:4.0f} {'proved' * is_proved:6} in {seconds:.2f} s   {peer}", flush=True)


if __name__ == "__main__":
    for seed in map(int, sys.argv[2:] or ["1"]):
        for size, shortest in COMPOSITIONS:
            report(
                sys.argv[1],
                f"composition {size}, planted {shortest}",
                composition(random.Random(seed), size, shortest),
                False,
            )
        for shape in COVERS:
            report(sys.argv[1], f"cover {shape}", cover(random.Random(seed), *shape), True)
