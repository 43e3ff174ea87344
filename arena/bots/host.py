"""What one machine needs in order to play: its sandbox, and its own copies of the bots."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.bots.copies import BotCopies
from arena.bots.program import Program, prepare
from arena.errors import BotError
from arena.gateway.gateway import Gateway
from arena.sandbox.bubblewrap import Sandbox


@dataclass(frozen=True)
class Host:
    """Gets bots ready as they are asked for, so that new ones can join a run."""

    sandbox: Sandbox
    copies: Sequence[BotCopies]
    """Where to look for a bot, in order."""
    cores: int = 1
    """How many cores each table gets."""
    problems: dict[str, str] = field(default_factory=dict)
    """By digest: why a bot cannot be built or run here. Kept, so that no build fails twice."""
    gateway: Gateway | None = None
    """The bots' way to language models, if the organiser has given them one."""

    def program(self, digest: str) -> Program:
        """The bot, built unless it has been. Raises BotError if it is the bot that is wrong.

        Raises DamagedCopyError if the stored copy is missing or altered.
        """
        if digest in self.problems:
            raise BotError(self.problems[digest])
        try:
            return prepare(self._copies_of(digest), digest, self.sandbox)
        except BotError as error:
            self.problems[digest] = str(error)
            raise

    def _copies_of(self, digest: str) -> BotCopies:
        """The first of `copies` that holds the bot undamaged, or else one that reports why not."""
        present = [copies for copies in self.copies if copies.source(digest).is_dir()]
        if not present:
            return self.copies[0]
        # The last is not checked here, since `prepare` does that.
        return next((copies for copies in present[:-1] if copies.holds(digest)), present[-1])

    def problem(self, digest: str) -> str | None:
        """Get the bot ready. Return why it cannot be built or run here, if it cannot."""
        try:
            self.program(digest)
        except BotError as error:
            return str(error)
        return None
