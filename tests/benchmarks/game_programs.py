"""Measure a game program: its games an hour against a bare relay, false timeouts, stored size.

    python -m tests.benchmarks.game_programs speed [GAME [BOT [GAMES]]]
    python -m tests.benchmarks.game_programs load

GAME is `orchard` unless a folder is given, and BOT its house bot. For Orchard, BOT may also be a
time such as `1ms`: a bot in C that computes for that long at each move. Run it on an idle machine.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from arena.api.folder import LeagueFolder
from arena.api.setup import open_setup
from arena.games import Chance
from arena.model.match import Board, MatchSpec
from arena.model.transcript import Transcript
from arena.pools.pool import feed
from arena.referee.programs.match import seed_of
from arena.settings.settings import Settings
from arena.store.packing import pack_games
from tests.benchmarks import bare_relay

ROUNDS = 5
BUSY_LOOPS_A_CORE = 4
THINKS = """#include <stdio.h>
#include <time.h>
int main(void) {
    char line[99];
    for (int skip = 4; skip--;) fgets(line, sizeof line, stdin);
    for (;;) {
        for (int skip = 12; skip--;) fgets(line, sizeof line, stdin);
        for (clock_t until = clock() + MILLISECONDS * CLOCKS_PER_SEC / 1000; clock() < until;) {}
        puts("WAIT");
        fflush(stdout);
    }
}
"""
"""A bot for a game of Orchard between two."""


@contextmanager
def table(game, bot, games):
    """A sandboxed setup with one worker, and a match in which `bot` plays itself."""
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(game, sandbox="required", workers=1)
        with open_setup(LeagueFolder(Path(folder)), settings) as setup:
            if bot.endswith("ms"):
                source = THINKS.replace("MILLISECONDS", bot.removesuffix("ms"))
                bot = Path(folder, "thinks.c")
                bot.write_text(source)
            player = setup.find(bot)
            order = tuple(range(setup.game.players))
            spec = MatchSpec(
                game=setup.game,
                bots=(player.digest,) * len(order),
                boards=tuple(Board(Chance(number), order) for number in range(games)),
                limits=settings.limits,
                legs=1,
                forfeit="game",
            )
            with setup.pool([player], setup.game) as pool:
                yield setup, spec, lambda: next(feed(pool, [(0, spec)]))[1]


def play_bare(setup, spec):
    """The same games on one core, with the same builds. Return their scores."""
    host = setup.host([])
    program, bot = host.program(spec.game.program.digest), host.program(spec.bots[0])
    bot_command = [
        str(bot.folder / word) if (bot.folder / word).is_file() else word for word in bot.run
    ]
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        return [
            bare_relay.play(
                program.run,
                [bot_command] * len(spec.bots),
                seed=seed_of(board.chance),
                rules=spec.game.rules,
                cwd=program.folder,
            )
            for board in spec.boards
        ]
    finally:
        os.sched_setaffinity(0, cores)


def speed(game="orchard", bot="sample:house", games="40"):
    os.environ["PYTHONUNBUFFERED"] = "1"  # As in the arena, since CodinGame's bots never flush.
    ours, bare = [], []
    with table(game, bot, int(games)) as (setup, spec, play):
        play()  # The worker starts, and everything is built.
        for _ in range(ROUNDS):
            began = time.perf_counter()
            result = play()
            middle = time.perf_counter()
            scores = play_bare(setup, spec)
            ours.append((middle - began) / len(spec.boards))
            bare.append((time.perf_counter() - middle) / len(spec.boards))
    transcripts = [Transcript.unpack(played.transcript) for played in result.games]
    assert not result.faults
    same = sum(list(one.scores) == other for one, other in zip(transcripts, scores, strict=True))
    requests = sum(len(transcript.exchanges) for transcript in transcripts) / len(transcripts)
    print(f"{same} of {len(scores)} games had the same scores in both")
    for name, seconds in (("arena", median(ours)), ("bare", median(bare))):
        print(f"{name}: {1000 * seconds:.1f} ms a game, {3600 / seconds:,.0f} games an hour")
    print(f"ratio: {median(b / a for a, b in zip(ours, bare, strict=True)):.2f}")
    size = len(pack_games(result.games)) / len(transcripts)
    print(f"stored: {size / 1024:.1f} KB for a game of {requests:.0f} requests")


def load():
    """A bot that uses half of Orchard's 100 ms, beside busy loops on every core."""
    with table("orchard", "50ms", games=7) as (_, _, play), ExitStack() as loops:
        for core in [*os.sched_getaffinity(0)] * BUSY_LOOPS_A_CORE:
            loop = loops.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            loops.callback(loop.kill)
            os.sched_setaffinity(loop.pid, {core})
        began = time.perf_counter()
        result = play()
    moves = sum(sum(times.values()) for times in result.move_times)
    each = (time.perf_counter() - began) / moves
    print(
        f"{len(result.faults)} faults in {moves:,} moves, of {1000 * each:.0f} ms each in real time"
    )


if __name__ == "__main__":
    {"speed": speed, "load": load}[sys.argv[1]](*sys.argv[2:])
