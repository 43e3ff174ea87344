"""Leagues of any size, made by the real runner from stand-in matches."""

import random
from contextlib import contextmanager
from pathlib import Path

from arena import League
from arena.api.folder import LeagueFolder
from arena.games.stepper import deal
from arena.model.entrants import Entrant
from arena.model.match import MatchResult, Played
from arena.model.move_times import bucket_counts
from arena.scheduling.length import Goal, Length
from arena.scheduling.round_robin import RoundRobinPlan
from arena.settings.settings import Settings
from arena.store.tournament import add_tournament
from arena.tournament.round_robin.ratings import RoundRobinRatings
from arena.tournament.round_robin.scheduler import RoundRobinScheduler
from arena.tournament.runner import Runner


class InstantPool:
    """Answers each spec at once, with `stand_in(spec)`."""

    def __init__(self, stand_in, size=8):
        self.stand_in = stand_in
        self.size = size
        self.ended = []

    def has_room(self):
        return len(self.ended) < self.size

    def submit(self, key, spec):
        self.ended.append((key, self.stand_in(spec)))

    def wait(self, seconds):
        ended, self.ended = self.ended, []
        return ended

    def close(self):
        pass


def replayable_match(spec, rng=random.Random(1)):  # noqa: B008
    """Make up a result that can be replayed, without starting any bot.

    Each board is played once, at random, and that game serves for all its legs. In each leg, the
    stronger bots tend to be given the seats that did better.
    """
    game = spec.game.load()
    games = []
    for number, board in enumerate(spec.boards):
        state = deal(game, board.chance)
        choices = []
        while not state.is_terminal():
            legal = state.legal_actions()
            choice = 0 if "pass" in legal and rng.random() < 0.8 else rng.randrange(len(legal))
            if len(legal) > 1:  # A forced move is not stored.
                choices.append(choice)
            state.apply(legal[choice])
        payoffs = tuple(state.payoffs())
        seats = sorted(range(game.players), key=payoffs.__getitem__)
        for leg in range(spec.legs):
            luck = [float(digest) + rng.gauss(0, 3) for digest in spec.bots]
            ranked = sorted(range(game.players), key=luck.__getitem__)
            positions = tuple(ranked[seats.index(seat)] for seat in range(game.players))
            games.append(Played(leg, number, positions, payoffs, tuple(choices)))
    games.sort(key=lambda played: played.leg)
    times = tuple(bucket_counts(rng.lognormvariate(-5, 1) for _ in range(40)) for _ in spec.bots)
    return MatchResult(
        tuple(games),
        faults=(),
        logs=(),
        move_times=times,
        tallies=tuple(map(dict, game.tally(state))),
    )


def make_plan(plan_type, settings, entrants, **of_its_kind):
    """A plan for stand-in bots: no sandbox, and a fixed seed."""
    return plan_type(
        game=settings.game_spec(),
        boards=settings.boards,
        limits=settings.limits,
        sandbox="off",
        entrants=tuple(entrants),
        house="0",
        seed="seed",
        **of_its_kind,
    )


def spec_of(plan, match):
    return plan.spec(match, plan.table(match))


@contextmanager
def new_tournament(folder, bots, matches, **settings):
    """Store a round robin of stand-in bots, with no match played. A digest is a bot's strength."""
    folder = LeagueFolder(Path(folder))
    folder.create()
    entrants = tuple(Entrant(f"bot{n:03}", 1, str(n / bots)) for n in range(bots))
    plan = make_plan(RoundRobinPlan, Settings(**settings), entrants)
    with folder.database() as database:
        yield add_tournament(database, plan, Goal(matches))


def run(stored, stand_in):
    """Play a round robin to its goal, with `stand_in(spec)` as each result, and rate it."""
    scheduler = RoundRobinScheduler(stored, Length())
    Runner(stored, scheduler, Length(), lambda progress: None).run(InstantPool(stand_in))
    while RoundRobinRatings(stored).rate_some():
        pass


def synthetic_league(folder, bots, matches, stand_in=replayable_match, **settings):
    """Make a league with one round robin of stand-in bots, played and rated."""
    with new_tournament(folder, bots, matches, **settings) as stored:
        run(stored, stand_in)
    return League(folder)
