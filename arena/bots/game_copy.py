"""Copies a game program's folder, so that it is hashed, built and sent about as a bot is."""

from pathlib import Path

from arena.bots.copies import BotCopies
from arena.bots.manifest import GAME_MARK
from arena.bots.unpack.files import MAX_BYTES, bounded, explaining_os_errors, walk
from arena.bots.unpack.tidy import tidy
from arena.bots.unpack.trees import FolderTree


def copy_game(folder: Path, copies: BotCopies) -> str:
    """Copy the folder, and return the copy's digest. Raises BotError if that cannot be done."""
    with explaining_os_errors():
        files = bounded(walk(FolderTree(folder), ""), MAX_BYTES)
        return copies.put([*tidy(files), (GAME_MARK, b"")])
