"""The runner alone, fed instant matches: its pace, and how it grows from 30 bots to 300."""

import random
import tempfile
import time
import tracemalloc
from dataclasses import replace

from arena.games import Chance
from arena.scheduling.schedule import Schedule, _pattern
from tests.leagues import new_tournament, replayable_match, run, spec_of


def scheduling(bots):
    """Schedule one round. Returns its number of matches, and the processor's seconds."""
    _pattern.cache_clear()
    began = time.process_time()
    schedule = Schedule(bots, 5, Chance("seed"))
    for match in range(schedule.round_size):
        schedule.table(match)
        schedule.seating(match, 5)
    return schedule.round_size, time.process_time() - began


def one_round(bots, matches, traced):
    """Store and rate that many matches, whose results are of the usual size.

    Returns the seconds, and the peak of Python's allocations if they are `traced`.
    """
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as folder, new_tournament(folder, bots, matches) as stored:
        models = [replayable_match(spec_of(stored.plan, match)) for match in range(20)]
        stored.plan = replace(stored.plan)  # Its schedule is still to be made.
        _pattern.cache_clear()
        if traced:
            tracemalloc.start()
        began = time.perf_counter()
        run(stored, lambda spec: rng.choice(models))
        figures = time.perf_counter() - began, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return figures


if __name__ == "__main__":
    print(f"stored and rated: {1000 / one_round(30, 1000, traced=False)[0]:.0f} matches a second")
    figures = []
    for bots in (30, 300):
        matches, seconds = scheduling(bots)
        _, peak = one_round(bots, matches, traced=True)
        figures.append((matches, seconds, peak))
        print(f"{bots} bots: {matches} matches, schedule {seconds:.3f} s, peak {peak:,} B")
    growth = [big / small for small, big in zip(*figures, strict=True)]
    print("growth: matches {:.0f}x, scheduling {:.0f}x, memory {:.1f}x".format(*growth))
