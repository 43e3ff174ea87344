"""Games with sides: one bot fills a side, in any kind of tournament, unless partners are mixed."""

import json
import sqlite3
from contextlib import closing

import pytest

from arena import InputError
from tests.clusters import Cluster
from tests.conftest import QUICK
from tests.scripts import batch_bot, sdk_bot

SIDES = "sides = ((0, 2), (1, 3))"
TUG = f"""
from arena.games import Game, State

class Pulling(State):
    def __init__(self, chance): self.pulls, self.deal = [], chance.below(10**9)
    def current_player(self): return len(self.pulls)
    def legal_actions(self): return list(range(10))
    def apply(self, action): self.pulls.append(action)
    def is_terminal(self): return len(self.pulls) == 4
    def view(self, seat): return {{"seat": seat, "secret": self.deal + seat}}
    def payoffs(self):
        lead = sum(self.pulls[0::2]) - sum(self.pulls[1::2])
        return [lead, -lead, lead, -lead]

class Tug(Game):
    name = "tug"
    min_players = max_players = 4
    {SIDES}
    def new_state(self, chance): return Pulling(chance)
"""
"""Each seat pulls once, with a strength from 0 to 9. There is no luck."""
STRENGTHS = {"nine": 9, "five": 5, "four": 4, "one": 1}


@pytest.fixture
def arena(arena):
    arena.write("game.py", TUG)
    arena.write("arena.toml", QUICK + 'game = "game.py"')
    for name, strength in STRENGTHS.items():
        arena.write(f"{name}.py", sdk_bot(f"return {strength}"))
    return arena


def enter(arena, *names):
    arena.enter(*(f"{name}.py" for name in names))


def fill_sides(games):
    """Whether there are games, and each is between two bots that have a side each."""
    return bool(games) and all(
        game["bots"][0] == game["bots"][2] != game["bots"][1] == game["bots"][3] for game in games
    )


def test_bots_are_ranked_in_order_of_strength(arena):
    enter(arena, *STRENGTHS)
    done = arena("run", "--rounds", 1, "--boards", 4, "--seed", 1, "--format", "json")
    rows = json.loads(done.stdout)
    assert [row["bot"] for row in rows] == list(STRENGTHS)
    assert "one bot to a side" in done.stderr and "always tie" not in done.stderr
    # A side's score is one seat's payoff: nine leads five by 2 * 9 - 2 * 5.
    meeting = arena.json("versus")[0]
    first, second = STRENGTHS[meeting["bot"]], STRENGTHS[meeting["opponent"]]
    assert meeting["difference"] == 2 * (2 * first - 2 * second)
    games = arena.export()
    assert fill_sides(games) and len(games) == 6 * 4 * 2
    status = arena.json("status")
    assert (status["sides"], status["partners"]) == ([[0, 2], [1, 3]], "same")
    assert arena.json("stats", "nine")["moves"] == 3 * 4 * 2 * 2
    assert "one to a side" in arena.league.results().report(arena.folder / "site").read_text()


def test_mixed_partners_are_ranked_by_payoff(arena):
    enter(arena, *STRENGTHS)
    done = arena("run", "--matches", 2, "--boards", 12, "--seed", 1, "--partners", "mixed")
    ranking = arena.league.results().ranking()
    assert ranking.rank_by == "payoff"
    assert [row.bot for row in ranking.rows] == list(STRENGTHS)
    assert "always tie" not in done.stderr and "disagree" not in done.stderr
    assert all(len(set(game["bots"])) == 4 for game in arena.export())
    assert "--rank-by payoff" in arena("leaderboard", "--rank-by", "rating").stderr


def test_a_game_that_hides_its_sides_is_noticed_and_its_tournament_stays_as_it_is(arena):
    arena.write("game.py", TUG.replace(SIDES, ""))
    enter(arena, *STRENGTHS)
    said = arena("run", "--matches", 1, "--boards", 6).stderr
    assert "Seats 0 and 2, and seats 1 and 3 always tie" in said
    assert f"should declare {SIDES}" in said and "--rank-by payoff" in said
    assert "always tie" in arena.league.results().report(arena.folder / "site").read_text()

    arena.write("game.py", TUG)
    arena("resume", "--matches", 1)
    assert all(len(set(game["bots"])) == 4 for game in arena.export())
    arena("run", "--matches", 1)
    assert fill_sides(arena.export())


def test_a_released_tournament_of_a_game_that_now_has_sides_stays_as_it_is(arena):
    enter(arena, *STRENGTHS)
    arena("run", "--matches", 1, "--partners", "mixed")
    with closing(sqlite3.connect(arena.folder / ".arena/league.db")) as database, database:
        database.execute("UPDATE tournaments SET game = json_remove(game, '$.sides')")
    arena("resume", "--matches", 1)
    games = arena.export()
    assert len(games) == 8 and all(len(set(game["bots"])) == 4 for game in games)
    assert arena.league.results().ranking().rank_by == "rating"


def test_partners_share_no_variable_and_no_file(arena, sandboxed):
    notes = """
seen.append(turn.view["secret"])
for folder in (os.environ["TMPDIR"], "/tmp", "/dev/shm", "."):
    with suppress(OSError):
        Path(folder, f"secret {turn.view['secret']}").touch()
    seen.extend(int(note.name.split()[1]) for note in Path(folder).glob("secret *"))
print(*set(seen))
"""
    imports = "import os\nfrom contextlib import suppress\nfrom pathlib import Path\nseen = []"
    arena.write("sharer.py", sdk_bot(notes, imports))
    enter(arena, "sharer", "one")
    logs = arena.league.run(matches=1).logs("sharer")
    assert len(logs) == 2
    for log in logs:
        first_heading, first, second_heading, second = log.output.splitlines()
        assert (first_heading, second_heading) == ("[partner 1]", "[partner 2]")
        assert int(second) == int(first) + 2  # Each knows one secret, which is its own.


@pytest.mark.parametrize("make_bot", [sdk_bot, batch_bot])
def test_a_strike_of_the_second_partner_is_the_bots_and_is_reproduced(arena, make_bot):
    body = "return 9 if turn.view['seat'] < 2 else -turn.view['secret']"
    arena.write("half.py", make_bot(body))
    arena.write("one.py", make_bot("return 1"))
    enter(arena, "half", "one")
    faults = arena.league.run(matches=1, boards=2).faults()
    assert [(fault.bot, fault.partner, fault.forfeit) for fault in faults] == [
        ("half", 2, False)
    ] * 4
    assert "as partner 2" in arena.read("faults")
    assert faults[-1].answer in arena("debug", faults[-1].id).stdout
    arena.league.feedback(arena.folder / "out")
    sent = (arena.folder / "out/half" / f"{faults[-1].id}.fault").read_text()
    assert '"seat":0' not in sent and '"seat":1' not in sent


@pytest.mark.parametrize(("partner", "forfeit"), [(1, "game"), (2, "match")])
def test_a_crash_of_either_partner_is_the_sides_forfeit(arena, partner, forfeit):
    body = f"if turn.view['seat'] // 2 + 1 == {partner}: raise SystemExit\nreturn 9"
    arena.write("quitter.py", sdk_bot(body))
    enter(arena, "quitter", "five")
    results = arena.league.run(matches=1, forfeit=forfeit)
    faults = results.faults()
    assert {(fault.bot, fault.partner, fault.forfeit) for fault in faults} == {
        ("quitter", partner, True)
    }
    assert len(faults) == (1 if forfeit == "match" else 2)
    assert [row.bot for row in results.leaderboard()] == ["five", "quitter"]
    assert {row.bot for row in results.seats() if row.forfeited} == {"quitter"}


def test_a_duel_is_head_to_head_and_a_gauntlet_fills_sides(arena):
    arena.write("high.py", sdk_bot("return self.rng.randrange(7, 10)"))
    arena.write("low.py", sdk_bot("return self.rng.randrange(5)"))
    duel = arena.league.duel("high.py", "low.py", in_process=True, seed=1)
    assert duel.verdict == "better"
    enter(arena, "high", "low", "five")
    result = arena.league.gauntlet("high", baseline="low", field=["five"], in_process=True, seed=1)
    assert result.candidates[0].verdict == "better"
    assert fill_sides(arena.export("--tournament", result.tournament))


def test_a_rolling_tournament_fills_sides_and_keeps_its_partners_on_resuming(arena):
    assert "nine" in arena("submit", "nine.py").stdout
    enter(arena, "one")
    arena("run", "--rolling", "--matches", 1)
    arena.write("arena.toml", QUICK + 'game = "game.py"\npartners = "mixed"')
    arena("resume", "--matches", 1)
    games = arena.export()
    assert len(games) == 4 and fill_sides(games)
    assert [row["bot"] for row in arena.json("leaderboard")] == ["nine", "one"]


def test_a_cluster_fills_sides(arena, tmp_path):
    pytest.importorskip("distributed")
    enter(arena, "nine", "one")
    with Cluster(tmp_path, arena.environment) as cluster:
        cluster.add_worker()
        arena("run", "--matches", 1, "--cluster", cluster.address)
    games = arena.export()
    assert fill_sides(games)
    assert [game["payoffs"][game["bots"].index("nine")] for game in games] == [16, 16]


def test_sides_may_differ_in_size(arena):
    game = TUG.replace(SIDES, "sides = [[0], [1, 2, 3]]").replace("-lead, lead,", "-lead, -lead,")
    arena.write("game.py", game)
    enter(arena, "nine", "one")
    results = arena.league.run(matches=1)
    assert sorted(game.bots for game in results.export()) == [
        ("nine", "one", "one", "one"),
        ("one", "nine", "nine", "nine"),
    ]
    # Nine gets 10 - 2 alone, and -(10 - 18) as a side of three. So it leads by twice 8.
    assert abs(results.versus()[0].difference) == 16


@pytest.mark.parametrize(
    ("sides", "complaint"),
    [
        ("((0, 2), (1,))", "each of the seats 0 to 3 once"),
        ("((0, 1, 2, 3),)", "two or more"),
        ("(0, 1, 0, 1)", "a tuple of seats for each side"),
        ("((0, 1), (2, 3))", "partners of seats 0 and 1"),
    ],
)
def test_wrong_sides_are_refused(arena, sides, complaint):
    arena.write("game.py", TUG.replace(SIDES, f"sides = {sides}"))
    with pytest.raises(InputError, match=complaint):
        arena.league.check("nine.py")


def test_a_game_may_use_the_name_sides_for_something_else(arena):
    arena.write("game.py", TUG.replace(SIDES, "sides = 6"))
    enter(arena, *STRENGTHS)
    assert arena.league.run(matches=1).status().sides == ()
