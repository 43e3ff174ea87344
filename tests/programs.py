"""Small game programs for tests, and a way to play one match of them in this process."""

from pathlib import Path

from arena.api.setup import with_copy
from arena.bots.copies import BotCopies
from arena.bots.host import Host
from arena.games import Chance
from arena.model.limits import Limits
from arena.model.match import Board, MatchSpec
from arena.model.transcript import Transcript
from arena.referee.match import play_match
from arena.sandbox.detect import choose_sandbox
from arena.settings.settings import Settings
from tests.pages import blocks

WIRE = """
import os, sys, time
def send(name, *lines):
    print(f"[[{name}] {len(lines)}]", *lines, sep="\\n", flush=True)
def receive():
    name, count = input().strip("[]").split("] ")
    lines = [input() for _ in range(int(count))]
    assert input() == "[[GET_GAME_INFO] 0]"
    return None if name == "SET_PLAYER_TIMEOUT" else lines
def ask(seat, text="go", lines=1, ms=20000):
    send("NEXT_PLAYER_INPUT", *text.splitlines())
    send("NEXT_PLAYER_INFO", seat, lines, ms)
    return receive()
def finish(*scores):
    send("SCORES", *(f"{seat} {score}" for seat, score in enumerate(scores)))
init = receive()
"""
"""The start of a program. `ask` returns a bot's lines, or None for a timeout."""
ECHO = "while True: print(input())"
TOML = 'run = "python referee.py"\nplayers = [2, 4]\nejected_score = -1\nhouse_bot = "boss.py"\n'


def write_game(folder, script, toml=""):
    """A game whose program is WIRE and then `script`, and whose house bot echoes its input."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "game.toml").write_text(TOML + toml)
    (folder / "referee.py").write_text(WIRE + script)
    (folder / "boss.py").write_text(ECHO)
    return folder


def play(folder, script, *bots, toml="", boards=1, legs=1, params=(), **limits):
    """Play a match of that game. A bot is a path or a Python script. By default, two echo."""
    game = str(write_game(folder / "test", script, toml))
    copies = BotCopies(folder / "copies")
    digests = []
    for number, bot in enumerate(bots or (ECHO, ECHO)):
        if not isinstance(bot, Path):
            (folder / f"bot{number}.py").write_text(bot)
            bot = folder / f"bot{number}.py"
        digests.append(copies.add(bot))
    spec = MatchSpec(
        game=with_copy(Settings(game, players=len(digests)).game_spec(), game, copies),
        bots=tuple(digests),
        boards=tuple(Board(Chance(seed), tuple(range(len(digests)))) for seed in range(boards)),
        limits=Limits(**{"start_time": 60, **limits}),
        legs=legs,
        params=params,
        forfeit="game",
    )
    return play_match(spec, Host(choose_sandbox("auto", (folder,))[0], (copies,)))


def answers(result, game=0):
    exchanges = Transcript.unpack(result.games[game].transcript).exchanges
    return [exchange.answer for exchange in exchanges]


def write_auction(league):
    """Write the files of docs/own-contest.md into a league's folder."""
    page = "own-contest.md"
    game_toml, arena_toml = blocks(page, "toml")
    referee, starter, boss = blocks(page, "python")
    texts = [arena_toml, game_toml, *blocks(page, "markdown"), referee, boss, starter]
    for name, text in zip(blocks(page, "text")[0].split(), texts, strict=True):
        (league / name).parent.mkdir(parents=True, exist_ok=True)
        # The tests' machine may be slow, and only those of the clocks should run out of time.
        (league / name).write_text(text.replace("seat, 1, 50)", "seat, 1, 20000)"))
