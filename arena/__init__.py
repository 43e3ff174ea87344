"""A tournament harness for pluggable bots. These names are its Python API: see docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.api.games import check_game, list_games
    from arena.api.invitations import Invitation
    from arena.api.league import League, demo
    from arena.api.reproduction import Reproduction
    from arena.api.results import Results
    from arena.api.starters import new_bot
    from arena.api.submit import Submission
    from arena.api.trial import Checkup
    from arena.errors import ArenaError, BotError, InputError
    from arena.model.rows import (
        Author,
        Candidate,
        Duel,
        Fault,
        GameInfo,
        GameRecord,
        GauntletResult,
        Leaderboard,
        Log,
        Meeting,
        Progress,
        SeatRecord,
        Standing,
        Stats,
        Status,
        Submitted,
    )
    from arena.referee.in_process import play_local
    from arena.web.server import serve

__all__ = [
    "ArenaError", "Author", "BotError", "Candidate", "Checkup", "Duel", "Fault", "GameInfo",
    "GameRecord", "GauntletResult", "InputError", "Invitation", "Leaderboard", "League", "Log",
    "Meeting", "Progress", "Reproduction", "Results", "SeatRecord", "Standing", "Stats", "Status",
    "Submission", "Submitted", "check_game", "demo", "list_games", "new_bot", "play_local",
    "serve",
]  # fmt: skip

_MODULES = (
    *("errors", "model.rows", "referee.in_process", "api.league", "api.reproduction"),
    *("api.games", "api.starters", "web.server"),
)


# Loaded on first use: bots import arena.games, and pay for every import at every leg.
def __getattr__(name: str) -> object:
    if name in __all__:
        for module in _MODULES:
            if value := getattr(import_module(f"arena.{module}"), name, None):
                return value
    raise AttributeError(f"module 'arena' has no attribute {name!r}")
