"""`deals = "fresh"`: each leg has deals of its own, wherever games are played or played again."""

import pytest

from tests.conftest import QUICK
from tests.scripts import batch_bot, sdk_bot

SECRETS = """
from arena.games import Game, State

class Dealt(State):
    def __init__(self, chance):
        self.secrets, self.said = [chance.below(10**9) for _ in range(2)], []
    def current_player(self): return len(self.said) % 2
    def legal_actions(self): return list(range(1000))
    def apply(self, action): self.said.append(action)
    def is_terminal(self): return len(self.said) == 4
    def view(self, seat): return {"mine": self.secrets[seat]}
    def payoffs(self): return [secret % 1000 for secret in self.secrets]
    def record(self): return {"secrets": self.secrets, "said": self.said}

class Secrets(Game):
    name = "secrets"
    def new_state(self, chance): return Dealt(chance)
"""
TELLS = "print(turn.view['mine'])"


@pytest.fixture
def arena(arena):
    arena.write("game.py", SECRETS)
    arena.write("arena.toml", QUICK.replace("boards = 1", "boards = 2") + 'game = "game.py"')
    arena.write("ada.py", batch_bot(TELLS))
    arena.write("bob.py", batch_bot("pass"))
    arena.enter("ada.py", "bob.py")
    return arena


def deals_of(games):
    return [tuple(game["record"]["secrets"]) for game in games]


def test_deals_are_duplicate_by_default(arena):
    arena("run", "--matches", 1)
    assert len(set(deals_of(arena.export()))) == 2
    assert arena.json("status")["deals"] == "duplicate"


@pytest.mark.parametrize("kind", [(), ("--rolling",)])
def test_fresh_deals_are_stored_and_kept_on_resuming(arena, kind):
    arena("run", *kind, "--matches", 1, "--deals", "Fresh", "--opening", 1)
    arena("resume", "--matches", 1)
    games = arena.export()
    assert len(games) == len(set(deals_of(games))) == 8
    assert len({game["record"]["said"][0] for game in games[:4]}) > 2
    assert arena.json("status")["deals"] == "fresh"
    # What is exported is what the bot was shown.
    shown = {int(word) for log in arena.league.results().logs("ada") for word in log.output.split()}
    assert shown == {game["record"]["secrets"][game["bots"].index("ada")] for game in games}


def test_a_fault_in_a_later_leg_is_reproduced_and_its_page_tells_of_fresh_deals(arena):
    arena.write("bob.py", sdk_bot("return -turn.view['mine']"))
    arena.enter("bob.py")
    results = arena.league.run(matches=1, deals="fresh")
    fault = next(fault for fault in results.faults() if fault.leg == 2)
    assert fault.answer in arena("debug", fault.id).stdout
    arena("report", "--out", "site")
    page = next((arena.folder / "site").rglob("replays/*.html")).read_text()
    assert "a deal of its own" in page and "the same way" not in page


def test_a_gauntlets_candidates_share_their_deals_but_none_has_one_twice(arena):
    def stop_after_a_round(result):
        if all(candidate.boards for candidate in result.candidates):
            raise InterruptedError

    with pytest.raises(InterruptedError):
        arena.league.gauntlet(field=["sample:random"], deals="fresh", progress=stop_after_a_round)
    games = arena.export("--tournament", 1)
    first, second = (deals_of(game for game in games if game["match"] == n) for n in (1, 2))
    assert first == second and len(set(first)) == 4


def test_another_way_to_deal_is_refused(arena):
    assert "fresh" in arena("run", "--deals", "frsh", status=2).stderr
