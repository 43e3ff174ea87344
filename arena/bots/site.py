"""What one machine needs in order to play: its sandbox, and its own copies of the bots."""

from collections.abc import Mapping
from dataclasses import dataclass

from arena.bots.program import Program, prepare
from arena.bots.sandbox import Sandbox
from arena.bots.shelf import Shelf
from arena.errors import BotError


@dataclass(frozen=True)
class Site:
    sandbox: Sandbox
    programs: Mapping[str, Program | str]
    """By digest. Text in place of a program says why it cannot be built or run here."""
    cores: int = 1
    """For each table."""

    def problems(self) -> dict[str, str]:
        return {digest: it for digest, it in self.programs.items() if isinstance(it, str)}


def open_site(sandbox: Sandbox, shelves: Mapping[str, Shelf], cores: int = 1) -> Site:
    """Build whichever of the bots, given as digests and their shelves, need it."""
    programs: dict[str, Program | str] = {}
    for digest, shelf in shelves.items():
        try:
            programs[digest] = prepare(shelf, digest, sandbox)
        except BotError as error:
            programs[digest] = str(error)
    return Site(sandbox, programs, cores)
