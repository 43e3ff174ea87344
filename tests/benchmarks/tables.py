"""One table of real bots for the benchmarks."""

import statistics
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from arena.bots.copies import BotCopies
from arena.bots.host import Host
from arena.games import Chance
from arena.model.match import Board, MatchSpec
from arena.referee.game import play_games
from arena.referee.match import play_match
from arena.sandbox import janitor
from arena.sandbox.detect import choose_sandbox
from arena.settings.settings import Settings

TRIVIAL = """
from protocol import Bot, run
class Player(Bot):
    def act(self, turn):
        return turn.legal[0]
"""


def trivial_table(boards, legs, hands=20, batch=False, player=TRIVIAL):
    """Five bots in the sandbox, which play the default action unless `player` is other code."""
    copies = BotCopies(Path(tempfile.mkdtemp(dir=janitor.folder())))
    digest = copies.put([("bot.py", f"{player}\nrun(Player, batch={batch})\n".encode())])
    host = Host(choose_sandbox("required", ())[0], (copies,))
    settings = Settings(rules={"hands": hands})
    deals = tuple(Board(Chance(n), (0, 1, 2, 3, 4)) for n in range(boards))
    return MatchSpec(settings.game_spec(), (digest,) * 5, deals, settings.limits, legs), host


def decision_rate(spec, host):
    """Decisions a second in a match of one leg, from the first `start` to the last `end`."""
    times = []

    def timed(*arguments):
        times.append(time.perf_counter())
        yield from play_games(*arguments)
        times.append(time.perf_counter())

    with patch("arena.referee.match.play_games", timed):
        result = play_match(spec, host)
    assert not result.faults, result.faults[0].detail
    return sum(len(game.choices) for game in result.games) / (times[1] - times[0])


def show_ratios(figures, others):
    """The median of the ratios, pair by pair, with their range."""
    ratios = sorted(figure / other for figure, other in zip(figures, others, strict=True))
    return f"ratio {statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"
