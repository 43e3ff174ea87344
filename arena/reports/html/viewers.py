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
    """A game has a viewer of its own if assets/viewers holds a script with its name."""
    name = game.name.lower()
    # A game from a file is not the built-in one, whatever it is called.
    scripts = [] if game.source else [script.name for script in (ASSETS / "viewers").iterdir()]
    return name if f"{name}.js" in scripts else TEXT


def pack(rotations: Sequence[Rotation]) -> str:
    """What assets/replay.js unpacks. Rotations repeat each other, so they compress well."""
    text = json.dumps(rotations, separators=(",", ":"), default=_plain)
    return base64.b64encode(zlib.compress(text.encode())).decode()


def _plain(value: object) -> object:
    """A dataclass as its fields. A game's record may hold bytes, which JSON lacks."""
    return getattr(value, "__dict__", None) or repr(value)
