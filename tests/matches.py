"""Plays a short real match in this process, with one bot under test at position 0."""

from pathlib import Path

from arena.api.resolve import sample_path
from arena.bots.copies import BotCopies
from arena.bots.host import Host
from arena.games import Chance
from arena.model.limits import Limits
from arena.model.match import Board, MatchSpec
from arena.referee.match import play_match
from arena.sandbox.detect import choose_sandbox
from arena.settings.settings import Settings

_TAKE_TURNS = '''
import os, sys, time
from arena.games import Game, State

def pass_gate(gate=os.environ.get("ARENA_TEST_GATE", "")):
    """While that file exists, workers begin only three games: a match ends, and the next waits."""
    if os.path.exists(gate) and "pools.worker" in str(sys.orig_argv):
        with open(gate + ".tickets", "ab", buffering=0) as tickets:
            tickets.write(b".")
            while tickets.tell() > 3 and os.path.exists(gate):
                time.sleep(0.02)

class Turns(State):
    def __init__(self, moves):
        self.left, self.sums = 2 * moves, [0, 0]
    def current_player(self): return self.left % 2
    def legal_actions(self): return [0, 1]
    def apply(self, action):
        self.sums[self.left % 2] += action
        self.left -= 1
    def is_terminal(self): return not self.left
    def view(self, seat): return {"left": self.left}
    def payoffs(self): return self.sums

class TakeTurns(Game):
    """Two players, so that a test starts two processes and not five."""
    name = "turns"
    def new_state(self, chance): return pass_gate() or Turns(MOVES)
'''


def take_turns(moves):
    """The text of a game in which each of two players chooses 0 or 1, and scores the sum."""
    return _TAKE_TURNS.replace("MOVES", str(moves))


def play(folder, bot, rival=None, moves=5, **options):
    """Play a match of `take_turns`, and return its result. `options` are those of `set_up`."""
    return play_match(*set_up(folder, bot, take_turns(moves), rival, **options))


def set_up(folder, bot, game, rival=None, boards=1, legs=1, sandbox="auto", **limits):
    """A spec and its host. `bot` and `rival` are paths, or the text of Python scripts."""
    copies = BotCopies(folder / "copies")
    digests = []
    for name, given in (("bot", bot), ("rival", rival or sample_path("passive"))):
        if isinstance(given, Path):
            path = given
        else:
            path = folder / f"{name}.py"
            path.write_text(given)
        digests.append(copies.add(path))
    (folder / "turns.py").write_text(game)
    spec = MatchSpec(
        game=Settings(str(folder / "turns.py")).game_spec(),
        bots=tuple(digests),
        boards=tuple(Board(Chance(seed), (0, 1)) for seed in range(boards)),
        limits=Limits(**{"move_time": 20, "start_time": 60, **limits}),
        legs=legs,
    )
    host = Host(choose_sandbox(sandbox, (folder,))[0], (copies,))
    return spec, host


def kinds(result):
    """The kinds of the bot's faults. Its rival must have none."""
    assert [fault.detail for fault in result.faults if fault.position] == []
    return [fault.kind for fault in result.faults]


def output(result, position=0):
    """All that the bot at that position printed in the match."""
    return b"".join(log.output for log in result.logs if log.position == position).decode()
