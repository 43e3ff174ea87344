"""Runs a game's conformance check, unless the game has passed it and has not changed since."""

import json
import os
import sys
import sysconfig
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from arena.api.folder import LeagueFolder
from arena.games import Game, catalog
from arena.games.conformance import check_game
from arena.model.match import GameSpec

_SLOW_SECONDS = 2.0
"""A check that takes this long is remembered even in a folder that holds no league."""


def check_unless_passed(folder: LeagueFolder, spec: GameSpec) -> None:
    """Raise GameError if the game fails the check. A pass is remembered in the league's folder."""
    game = spec.load()
    if _is_default(game):  # The test suite checks it, so that no command need wait for that.
        return
    set_up = json.dumps([spec.name, spec.players, spec.rules], sort_keys=True, default=repr)
    file = folder.passed_checks / _hash(set_up)
    identity = [spec.version, _hash(spec.source or ""), sys.version, sys.prefix]
    if _has_passed(file, identity):
        return
    began = time.monotonic()
    check_game(game)
    if folder.data.is_dir() or time.monotonic() - began > _SLOW_SECONDS:
        modules = {path: _stamp(path) for path in _loaded_modules()}
        with suppress(OSError):  # In a folder that cannot be written to, it is checked each time.
            folder.make_data_folder()
            file.parent.mkdir(exist_ok=True)
            file.write_text(json.dumps({"identity": identity, "modules": modules}))


def _is_default(game: Game) -> bool:
    """Whether this is the catalog's default game, with its default rules."""
    default = catalog.find(catalog.DEFAULT)
    return type(game) is default and game.rules == default().rules


def _has_passed(file: Path, identity: list[str]) -> bool:
    """Whether `file` tells of a pass by this very game, with the modules as they are now."""
    try:
        passed = json.loads(file.read_text())
        return passed["identity"] == identity and all(
            _stamp(path) == stamp for path, stamp in passed["modules"].items()
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def _loaded_modules() -> set[str]:
    """The files of the modules that the game may have used, which are all but Python's own."""
    standard = sysconfig.get_path("stdlib")
    installed = (sysconfig.get_path("purelib"), sysconfig.get_path("platlib"))
    files = (
        getattr(module, "__dict__", {}).get("__file__") for module in sys.modules.copy().values()
    )
    return {
        file
        for file in files
        if isinstance(file, str) and (file.startswith(installed) or not file.startswith(standard))
    }


def _stamp(path: str) -> list[int]:
    """The file's size and time of change. Empty if it is gone."""
    try:
        status = os.stat(path)  # noqa: PTH116 (pathlib is slow, and there may be thousands)
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns]


def _hash(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()
