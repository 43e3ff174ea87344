"""What the tests of the HTML report share."""

from contextlib import contextmanager

from arena.api.folder import LeagueFolder
from arena.api.reading import report as reporting

SEED = "the-secret-seed-5f1c"
# Awkward names for bots.
MARKUP = "</script><b>=x"
CLIMBER = "../a"
LONG = "_é马$\\frac{$".ljust(64, "W")
RAISER = """
from protocol import Bot, run

class Raiser(Bot):
    asked = 0

    def act(self, turn):
        print("PRIVATE output", flush=True)
        self.asked += 1
        if self.asked == 2:
            return "<b>9X"
        raise ValueError("PRIVATE source")

run(Raiser)
"""


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def visit(page, path, fragment=""):
    page.goto(path.as_uri() + fragment)
    if path.parent.name == "replays":
        page.wait_for_selector("#rotations [aria-pressed=true]")


def first_replay(site):
    path = min((site / "replays").iterdir())
    return path, *map(int, path.stem.split("-"))


@contextmanager
def opened(league):
    with LeagueFolder(league.folder).tournament(None) as stored:
        yield stored


def gather(league):
    with opened(league) as stored:
        return reporting.gather(league.results().status(), stored)
