"""Measures the size of a night's report, and the time it takes to build.

    python -m tests.benchmarks.report [--players 8] [--hands 1000] [--versions 2000] [--keep DIR]

To play every game of such a league would take hours. So its scores and faults are drawn at random,
and then only the boards that the report wants are played out, each leg differently.
With --versions the tournament is rolling, and its bots have that many versions in all.
"""

import argparse
import logging
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from arena import League
from arena.api.folder import LeagueFolder
from arena.api.reading import report as reporting
from arena.games.stepper import deal
from arena.model.entrants import Entrant
from arena.model.faults import FaultKind, FaultRecord, Timing
from arena.model.match import MatchResult, Played
from arena.model.move_times import bucket_counts
from arena.scheduling.length import Goal
from arena.scheduling.rolling import RollingPlan
from arena.settings.settings import Settings
from arena.store.packing import pack_games
from arena.store.tournament import add_tournament
from arena.tournament.rolling.ratings import RollingRatings
from tests.leagues import make_plan, synthetic_league

MOST_HANDS = 150_000
"""More than a report's bounds let it hold."""
rng = random.Random(1)


def drawn_match(spec):
    """A result with random payoffs, times and faults, and no moves."""
    seats, hands = range(spec.game.players), spec.game.units
    games = []
    for leg in range(spec.legs):
        for number, board in enumerate(spec.boards):
            positions = board.positions(leg)
            luck = [hands * float(spec.bots[p]) + rng.gauss(0, 4 * hands**0.5) for p in positions]
            payoffs = tuple(round(amount - sum(luck) / len(luck)) for amount in luck)
            games.append(Played(leg, number, positions, payoffs, ()))
    faults = ()
    if rng.random() < 0.3:
        kind = rng.choice(list(FaultKind))
        where = (rng.choice(seats), rng.choice(seats), rng.randrange(len(spec.boards)))
        what = (kind, "".join(["A line of a traceback.\n"] * 50), f"hand {rng.randint(1, hands)}")
        faults = (FaultRecord(*where, *what, not kind.is_strike, 1, timing=Timing(1.1, 1.0, 0.01)),)
    times = tuple(bucket_counts(rng.lognormvariate(-6, 1) for _ in range(10)) for _ in seats)
    tally = {"hands": hands, "bid": hands / 2, "made 2": hands / 8, "set 3": hands / 16}
    return MatchResult(tuple(games), faults, (), times, (tally,) * len(seats))


def rolling_league(folder, bots, matches, versions, **settings):
    """Make a rolling league. New versions arrive evenly, and tables are of the current ones."""
    folder = LeagueFolder(folder)
    folder.create()
    owners = [*range(bots), *rng.choices(range(bots), k=versions - bots)]
    numbered = Counter()
    entrants = []
    for owner in owners:
        numbered[owner] += 1
        entrants.append(Entrant(f"bot{owner:03}", numbered[owner], str(rng.random())))
    plan = make_plan(RollingPlan, Settings(**settings), entrants)
    with folder.database() as database:
        stored = add_tournament(database, plan, Goal())
        for match in range(matches):
            arrived = bots + (versions - bots) * (match + 1) // matches
            current = list({owner: n for n, owner in enumerate(owners[:arrived])}.values())
            table = tuple(rng.sample(current, stored.plan.game.players))
            stored.add_pairing(table)
            stored.add_match(match, table, drawn_match(stored.plan.spec(match, table)))
        with database.transaction():
            stored.set_field(current)
        RollingRatings(stored).conclude()


def played_out(game, chance, played):
    """The game with random legal moves, so that it can be replayed."""
    state, choices = deal(game, chance), []
    while not state.is_terminal():
        legal = state.legal_actions()
        choice = 0 if "pass" in legal and rng.random() < 0.8 else rng.randrange(len(legal))
        if len(legal) > 1:  # A forced move is not stored.
            choices.append(choice)
        state.apply(legal[choice])
    return replace(played, payoffs=tuple(state.payoffs()), choices=tuple(choices))


def play_wanted_boards(folder):
    """Give real moves to the boards that the report will replay."""
    with LeagueFolder(folder).tournament(None) as stored:
        profiles = reporting.gather(League(folder).results().status(), stored).profiles
        plan = stored.plan
        boards = defaultdict(set)
        most = MOST_HANDS // (plan.game.units * plan.game.players)
        for match, board in reporting.wanted_boards(profiles)[:most]:
            boards[match - 1].add(board - 1)
        game = plan.game.load()
        for match, wanted in boards.items():
            games = [
                played_out(game, plan.chance(match, played.board), played)
                if played.board in wanted
                else played
                for played in stored.games(match)
            ]
            stored.database.query(
                "UPDATE games SET packed = ? WHERE match = ?", [pack_games(games), match]
            )


def measure(folder):
    out = folder / "report"
    command = [sys.executable, "-m", "arena", "-C", folder, "report", "--out", out]
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    wall, after = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    results = League(folder).results()
    status, faults = results.status(), len(results.faults())
    sizes = [path.stat().st_size for path in out.rglob("*") if path.is_file()]
    print(f"{status.bots} bots, {status.players} seats, {status.matches_done:,} matches,", end=" ")
    print(f"{faults:,} faults")
    print(f"{sum(sizes) / 1e6:.1f} MB in {len(sizes)} files")
    print(f"{len(list(out.glob('replays/*')))} boards to replay")
    print(f"{wall:.1f} s, with {cpu:.1f} s of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, default in {"bots": 100, "matches": 20_000, "players": 5, "hands": 20}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--versions", type=int)
    parser.add_argument("--keep", type=Path, help="keep the league here, or use the one kept here")
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # About the drawn faults, and games not yet played out.
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        if not LeagueFolder(folder).exists():
            settings = {"players": options.players, "rules": {"hands": options.hands}}
            if options.versions:
                rolling_league(folder, options.bots, options.matches, options.versions, **settings)
            else:
                synthetic_league(folder, options.bots, options.matches, drawn_match, **settings)
            play_wanted_boards(folder)
        measure(folder)


if __name__ == "__main__":
    main()
