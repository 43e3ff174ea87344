"""What a Python bot needs to play in the arena. The wire format is in docs/protocol.md."""

from protocol.client import run
from protocol.sdk import Bot, End, Start, Turn

__all__ = ["Bot", "End", "Start", "Turn", "run"]
