"""Which script shows a game's replays, and the form in which it gets them."""

import base64
import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files

from arena.reports.html.content import Rotation

TEXT = "text"
ASSETS = files("arena.reports.html") / "assets"


def viewer_for(game: str) -> str:
    """A game has a viewer of its own if assets/viewers holds a script with its name."""
    scripts = {script.name for script in (ASSETS / "viewers").iterdir()}
    return game.lower() if f"{game.lower()}.js" in scripts else TEXT


def pack(rotations: Sequence[Rotation]) -> str:
    """What assets/replay.js unpacks. Rotations repeat each other, so they compress well."""
    plain = [vars(it) | {"faults": [asdict(fault) for fault in it.faults]} for it in rotations]
    text = json.dumps(plain, separators=(",", ":"), default=repr)
    return base64.b64encode(zlib.compress(text.encode())).decode()
