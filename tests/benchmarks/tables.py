"""One table of real bots for the benchmarks, and the messages that it exchanges."""

import tempfile
from pathlib import Path

from arena.api.resolve import sample_path
from arena.bots.copies import BotCopies
from arena.bots.host import Host
from arena.games import Chance
from arena.model.match import Board, MatchSpec
from arena.sandbox import janitor
from arena.sandbox.detect import choose_sandbox
from arena.tournament.settings import Settings


def trivial_table(boards, legs, hands=20):
    """Five `passive` bots, in the sandbox."""
    copies = BotCopies(Path(tempfile.mkdtemp(dir=janitor.folder())))
    digest = copies.add(sample_path("passive"))
    host = Host(choose_sandbox("required", ())[0], (copies,))
    settings = Settings(rules={"hands": hands})
    deals = tuple(Board(Chance(n), (0, 1, 2, 3, 4)) for n in range(boards))
    return MatchSpec(settings.game_spec(), (digest,) * 5, deals, settings.limits, legs), host
