"""A tournament harness for pluggable bots. These names are its Python API: see docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING

# A public name is listed three times: here for type checkers, in `__all__`, and in `_MODULE_OF`.
# tests/test_public_names.py keeps the three in step.
if TYPE_CHECKING:
    from arena.api.authoring.local_play import play_local
    from arena.api.authoring.reproduction import Reproduction
    from arena.api.authoring.starters import new_bot
    from arena.api.entering.invitations import Invitation
    from arena.api.entering.submit import Submission
    from arena.api.entering.trial import Checkup
    from arena.api.games import check_game, list_games, load_game
    from arena.api.league import League, demo
    from arena.api.reading.results import Results
    from arena.errors import ArenaError, BotError, InputError
    from arena.model.rows import (
        Author,
        Candidate,
        Decision,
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
    from arena.web.server import serve

__all__ = [
    "ArenaError", "Author", "BotError", "Candidate", "Checkup", "Decision", "Duel", "Fault",
    "GameInfo", "GameRecord", "GauntletResult", "InputError", "Invitation", "Leaderboard", "League",
    "Log", "Meeting", "Progress", "Reproduction", "Results", "SeatRecord", "Standing", "Stats",
    "Status", "Submission", "Submitted", "check_game", "demo", "list_games", "load_game", "new_bot",
    "play_local", "serve",
]  # fmt: skip

_MODULE_OF = {
    "ArenaError": "arena.errors",
    "Author": "arena.model.rows",
    "BotError": "arena.errors",
    "Candidate": "arena.model.rows",
    "Checkup": "arena.api.entering.trial",
    "Decision": "arena.model.rows",
    "Duel": "arena.model.rows",
    "Fault": "arena.model.rows",
    "GameInfo": "arena.model.rows",
    "GameRecord": "arena.model.rows",
    "GauntletResult": "arena.model.rows",
    "InputError": "arena.errors",
    "Invitation": "arena.api.entering.invitations",
    "Leaderboard": "arena.model.rows",
    "League": "arena.api.league",
    "Log": "arena.model.rows",
    "Meeting": "arena.model.rows",
    "Progress": "arena.model.rows",
    "Reproduction": "arena.api.authoring.reproduction",
    "Results": "arena.api.reading.results",
    "SeatRecord": "arena.model.rows",
    "Standing": "arena.model.rows",
    "Stats": "arena.model.rows",
    "Status": "arena.model.rows",
    "Submission": "arena.api.entering.submit",
    "Submitted": "arena.model.rows",
    "check_game": "arena.api.games",
    "demo": "arena.api.league",
    "list_games": "arena.api.games",
    "load_game": "arena.api.games",
    "new_bot": "arena.api.authoring.starters",
    "play_local": "arena.api.authoring.local_play",
    "serve": "arena.web.server",
}


def __getattr__(name: str) -> object:
    """Import a public name when it is first used.

    Bots import `arena.games` at every leg, and would otherwise wait for the whole arena to load.
    """
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'arena' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    """List the public names too, so that `dir`, `help` and tab completion find them."""
    return sorted({*globals(), *__all__})
