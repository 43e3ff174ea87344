"""Which script shows a game's replays, and the form in which it gets them."""

import base64
import json
import zlib
from collections.abc import Sequence

from arena.model.match import GameSpec
from arena.reports.html.content import Rotation
from arena.reports.html.templating import ASSETS

TEXT = "text"


def viewer_for(game: GameSpec) -> str:
    """The name of the game's own script in assets/viewers, or else that of the text viewer."""
    if game.source or game.program:  # It is not the built-in game, whatever it is called.
        return TEXT
    name = game.name.lower()
    scripts = [script.name for script in (ASSETS / "viewers").iterdir()]
    return name if f"{name}.js" in scripts else TEXT


def pack(rotations: Sequence[Rotation]) -> str:
    """The rotations as JSON, compressed and in base64, which assets/replay.js unpacks.

    They repeat each other, so they compress well.
    """
    text = json.dumps(rotations, separators=(",", ":"), default=_plain)
    return base64.b64encode(zlib.compress(text.encode())).decode()


def _plain(value: object) -> object:
    """A value that JSON lacks, made plain: a dataclass as its fields, and bytes as their repr."""
    return getattr(value, "__dict__", None) or repr(value)
