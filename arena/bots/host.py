"""What one machine needs in order to play: its sandbox, and its own copies of the bots."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.bots.copies import BotCopies
from arena.bots.program import Program, prepare
from arena.errors import BotError
from arena.sandbox.bubblewrap import Sandbox


@dataclass(frozen=True)
class Host:
    """Gets bots ready as they are asked for, so that new ones can join a run."""

    sandbox: Sandbox
    copies: Sequence[BotCopies]
    """Where to look for a bot, in order."""
    cores: int = 1
    """For each table."""
    problems: dict[str, str] = field(default_factory=dict)
    """By digest: why a bot cannot be built or run here. Kept, so that no build fails twice."""

    def program(self, digest: str) -> Program:
        """The bot, built unless it has been. Raises BotError if it is the bot that is wrong.

        Raises DamagedCopyError if the stored copy is missing or altered.
        """
        if digest in self.problems:
            raise BotError(self.problems[digest])
        present = [c for c in self.copies if c.source(digest).is_dir()] or [self.copies[0]]
        copies = next((c for c in present[:-1] if c.holds(digest)), present[-1])
        try:
            return prepare(copies, digest, self.sandbox)
        except BotError as error:
            self.problems[digest] = str(error)
            raise

    def problem(self, digest: str) -> str | None:
        """Get the bot ready. Return why it cannot be built or run here, if it cannot."""
        try:
            self.program(digest)
        except BotError as error:
            return str(error)
        return None
