"""Starting and ending a leg, against five interpreters that import only zmq and msgpack."""

import statistics
import subprocess
import sys
import time

from arena.players.leg import LegPlayers
from arena.pools.cores import claim_cores, pin
from tests.benchmarks.tables import trivial_table

REPEATS = 61


def leg(spec, host):
    """The seconds that it takes to start a leg's bots, greet them and stop them."""
    programs = list(map(host.program, spec.bots))  # A match does this once, for all of its legs.
    began = time.perf_counter()
    with LegPlayers(spec.limits, host) as launcher:
        for player in list(map(launcher.launch, programs)):
            player.greet()
    return time.perf_counter() - began


def interpreters():
    began = time.perf_counter()
    for process in [
        subprocess.Popen([sys.executable, "-c", "import zmq, msgpack"]) for _ in range(5)
    ]:
        process.wait()
    return time.perf_counter() - began


if __name__ == "__main__":
    claims = claim_cores(1)
    pin(claims)
    spec, host = trivial_table(boards=1, legs=1)
    pairs = [(leg(spec, host), interpreters()) for _ in range(REPEATS)]
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    print(f"a leg {ours * 1000:.0f} ms, bare {bare * 1000:.0f} ms")
    print(f"ratio {statistics.median(leg_time / bare_time for leg_time, bare_time in pairs):.2f}")
