"""A season of random events ends with the same table as a league that is built directly."""

import random
import signal
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from arena import League
from arena.api.folder import LeagueFolder
from arena.model.entrants import Entrant
from arena.scheduling.length import Goal
from arena.scheduling.rolling import RollingPlan
from arena.settings.settings import read_settings
from arena.store.roster import Roster
from arena.store.tournament import add_tournament
from arena.tournament.rolling.ratings import RollingRatings
from tests.leagues import make_plan
from tests.tournament.noisy_league import noisy_match, submit

SEED = "seed"
LEAST_ACTIVE = 3


@dataclass
class Bot:
    """What the test expects the league to know of a bot."""

    name: str
    strengths: list = field(default_factory=list)
    """By version, from the first."""
    retired: bool = False
    disqualified: bool = False

    @property
    def active(self):
        return not (self.retired or self.disqualified)


class Season:
    """Does things to a league, and keeps its own account of them. Each event is a method."""

    def __init__(self, league, rng):
        self.league = league
        self.rng = rng
        self.bots = [Bot(name, [strength]) for strength, name in enumerate("abcdef")]
        league.run(rolling=True, matches=10, seed=SEED)

    def _send(self, bot, strength):
        submit(self.league, bot.name, strength)
        bot.retired = False
        if bot.strengths[-1:] != [strength]:
            bot.strengths.append(strength)

    def _one_to_spare(self):
        active = [bot for bot in self.bots if bot.active]
        return [self.rng.choice(active)] if len(active) > LEAST_ACTIVE else []

    def join(self):
        self.bots.append(Bot(f"new {len(self.bots)}"))
        self._send(self.bots[-1], self.rng.randrange(6))

    def submit(self):
        self._send(self.rng.choice(self.bots), self.rng.randrange(-20, 20))

    def go_back(self):
        bot = max(self.bots, key=lambda bot: len(bot.strengths))
        self._send(bot, self.rng.choice(bot.strengths))

    def retire(self):
        for bot in self._one_to_spare():
            self.league.retire(bot.name)
            bot.retired = True

    def disqualify(self):
        for bot in self._one_to_spare():
            self.league.disqualify(bot.name)
            bot.disqualified = True

    def undo(self):
        for bot in [bot for bot in self.bots if bot.disqualified][:1]:
            self.league.disqualify(bot.name, undo=True)
            bot.disqualified = False

    def rename(self):
        """Two bots swap names, which is harder than taking a new one."""
        first, second = self.rng.sample(self.bots, 2)
        for old, new in (first.name, "spare"), (second.name, first.name), ("spare", second.name):
            self.league.rename(old, new)
        first.name, second.name = second.name, first.name

    def kill(self):
        matches = str(self.rng.randrange(1, 12))
        command = [
            sys.executable,
            "-m",
            "tests.tournament.noisy_league",
            self.league.folder,
            matches,
        ]
        killed = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
        assert killed.returncode == -signal.SIGKILL, killed.stderr

    def resume(self):
        self.league.resume(matches=self.rng.randrange(1, 15))


def build_directly(season, path):
    """A league with the season's bots as they are at its end, and its tables, played in order."""
    with LeagueFolder(season.league.folder).tournament(1) as played:
        arrivals = [(entrant.name, entrant.version) for entrant in played.plan.entrants]
        tables = list(played.pairings())
    bots = {bot.name: bot for bot in season.bots}
    plan = make_plan(RollingPlan, read_settings(season.league.folder, {}), entrants=())
    folder = LeagueFolder(path)
    folder.create()
    with folder.database() as database:
        stored = add_tournament(database, plan, Goal())
        with database.transaction():
            for bot in season.bots:
                for strength in bot.strengths:
                    Roster(database).enter(bot.name, "digest", "", {"strength": strength})
                Roster(database).disqualify(bot.name, bot.disqualified)
            for number, (name, version) in enumerate(arrivals):
                params = {"strength": bots[name].strengths[version - 1]}
                stored.entrants.add(number, Entrant(name, version, "digest", params))
            newest = [(bot.name, len(bot.strengths)) for bot in season.bots if bot.active]
            stored.set_field([arrivals.index(version) for version in newest])
        stored.reload()
        for table in tables:
            match = stored.add_pairing(table)
            stored.add_match(match, table, noisy_match(stored.plan.spec(match, table)))
        RollingRatings(stored).conclude()
    return League(path)


@pytest.mark.parametrize("seed", range(3))
def test_the_table_does_not_depend_on_the_path_to_it(noisy, tmp_path_factory, seed):
    rng = random.Random(seed)
    season = Season(noisy, rng)
    events = Counter(
        join=2, submit=8, go_back=4, retire=2, disqualify=3, undo=2, rename=2, kill=2, resume=10
    )
    for event in rng.sample(list(events.elements()), events.total()):
        getattr(season, event)()
    results = noisy.resume()

    direct = build_directly(season, tmp_path_factory.mktemp("direct")).results()
    assert {(row.bot, row.version) for row in results.leaderboard()} == {
        (bot.name, len(bot.strengths)) for bot in season.bots if bot.active
    }
    assert list(results.seats()) == list(direct.seats())
    assert results.leaderboard() == direct.leaderboard()
    assert results.leaderboard(all_versions=True) == direct.leaderboard(all_versions=True)
    assert results.versus() == direct.versus()
