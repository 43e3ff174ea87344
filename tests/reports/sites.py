"""What the tests of the HTML report share."""

from contextlib import contextmanager
from types import SimpleNamespace

from arena.api.folder import LeagueFolder
from arena.api.reading import report as reporting
from arena.games import Chance
from arena.games.kaggle import KaggleGame
from arena.games.stepper import Stepper
from arena.model.match import Played
from arena.model.steps import PageOfSteps
from arena.referee import spectator
from arena.reports.html.content import BoardId, BoardReplay, GameInSteps, Rotation
from arena.reports.html.templating import ASSETS, environment
from arena.reports.html.viewers import pack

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


def show(page, folder, rotation, viewer="racehorse", fragment="", frame_page=None):
    """A made-up game, on a page that uses the shared templates as the server does."""
    template = environment().from_string(
        '{% extends "page.html" %}{% from "replays.html" import replay, replay_head %}'
        "{% block head %}{{ replay_head(board_replay, links) }}{% endblock %}"
        "{% block main %}{{ replay(board_replay, links) }}{% endblock %}"
    )
    links = SimpleNamespace(
        asset=lambda path: (ASSETS / path).as_uri(),
        bot=lambda name: None,
        kaggle_viewer=lambda: "frame.html",
    )
    board_replay = BoardReplay(
        BoardId(1, 1), viewer, pack([rotation]), rotation.bots, [], has_frame=bool(frame_page)
    )
    (folder / "replays").mkdir()
    text = template.render(board_replay=board_replay, links=links)
    (folder / "replays/1-1.html").write_text(text, "utf-8")
    (folder / "replays/frame.html").write_text(frame_page or "", "utf-8")
    visit(page, folder / "replays/1-1.html", fragment)


def played_at_random(game, names):
    """One game as the viewer for any game receives it, with no league."""
    board = Chance(1)
    stepper, chance = Stepper(game, board), Chance(2)
    while stepper.legal:
        stepper.step(stepper.random_choices(chance))
    played = Played(0, 0, (), stepper.payoffs(), tuple(stepper.choices), 0)
    page = PageOfSteps()
    state = spectator.spectate(game, board, played, names, page.add, page.wants)
    first = spectator.first_step(game, board, names)
    episode = game.episode_to_show(state) if isinstance(game, KaggleGame) else None
    in_steps = GameInSteps(first.position, first.picture, page.steps, bool(episode), episode)
    none = [False] * len(names)
    return Rotation(names, [1] * len(names), played.payoffs, none, none, [], 0, in_steps)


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
