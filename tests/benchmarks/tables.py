"""One table of real bots for the benchmarks, and the messages that it exchanges."""

import tempfile
from pathlib import Path

from arena.api.finding import sample_path
from arena.bots import janitor
from arena.bots.probe import choose_sandbox
from arena.bots.shelf import Shelf
from arena.bots.site import open_site
from arena.games import Chance
from arena.referee.spec import Board, MatchSpec
from arena.tournament.settings import Settings


def trivial_table(boards, legs, hands=20):
    """Five `passive` bots, in the sandbox."""
    shelf = Shelf(Path(tempfile.mkdtemp(dir=janitor.folder())))
    digest = shelf.add(sample_path("passive"))
    site = open_site(choose_sandbox("required", ())[0], {digest: shelf})
    settings = Settings(rules={"hands": hands})
    deals = tuple(Board(Chance(n), (0, 1, 2, 3, 4)) for n in range(boards))
    return MatchSpec(settings.game_spec(), (digest,) * 5, deals, settings.limits, legs), site
