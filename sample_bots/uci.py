"""For `openspiel:chess`: plays the moves of a UCI engine, which runs inside the bot's sandbox."""

import os
import shutil
import subprocess
from functools import cache
from typing import Any

import pyspiel

from protocol import Bot, Start, Turn, run


class Engine:
    """A UCI engine's process."""

    def __init__(self, command: str) -> None:
        # Debian installs engines in /usr/games, which is not on every PATH.
        program = shutil.which(command, path=f"{os.environ.get('PATH', os.defpath)}:/usr/games")
        if program is None:
            raise FileNotFoundError(f"the chess engine {command} is not installed")
        pipe = subprocess.PIPE
        self._process = subprocess.Popen([program], stdin=pipe, stdout=pipe, text=True, bufsize=1)
        self.ask("uci", until="uciok")

    def ask(self, commands: str, until: str) -> list[str]:
        """Send the commands, and return the words of the first line that begins with `until`."""
        print(commands, file=self._process.stdin)
        for line in self._process.stdout or ():
            if line.startswith(until):
                return line.split()
        raise EOFError(f"the engine ended before it said {until}")


shared_engine = cache(Engine)  # One process for all of a leg's games.


class Uci(Bot):
    engine: str = "stockfish"
    depth: int = 5
    """A fixed depth, and not a time, so that games repeat on any machine."""

    def start(self, start: Start) -> None:
        if start.game != "openspiel:chess" or start.rules["chess960"]:
            raise ValueError(f"uci plays only standard openspiel:chess, not this {start.game}")
        self._state = pyspiel.load_game("chess").new_initial_state()
        shared_engine(self.engine).ask("ucinewgame\nisready", until="readyok")

    def act(self, turn: Turn) -> Any:
        # The history has every move, those of a random opening included.
        for action in turn.view["history"][len(self._state.history()) :]:
            self._state.apply_action(action)
        moves = " ".join(move.to_lan() for move in self._state.moves_history())
        search = f"position startpos moves {moves}\ngo depth {self.depth}"
        best = shared_engine(self.engine).ask(search, until="bestmove")[1]
        return turn.legal[turn.view["legal_ids"].index(self._state.parse_move_to_action(best))]


if __name__ == "__main__":
    run(Uci)  # No batches: games in play together would share the engine's memory.
