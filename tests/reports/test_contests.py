"""Reports of what a contest brings: titles, versions, gauntlets, aliases and disqualifications."""

import json
import re
from dataclasses import replace
from html import unescape

import pytest

from arena import League
from arena.api import setup
from arena.api.reading.boards import board_replay
from arena.errors import InputError
from arena.games.stepper import deal
from arena.model.faults import FaultKind, FaultRecord
from arena.model.match import MatchResult, Played
from arena.reports.html import pages
from arena.reports.html.content import BoardId
from arena.scheduling.rolling import RollingPlan
from tests.browsers import PHONE, fits, texts
from tests.leagues import InstantPool
from tests.pages import readable, unpacked
from tests.reports.sites import files, gather, opened, visit
from tests.scripts import sdk_bot

GAME = """
from arena.games import Game, Option, State

class Pick(State):
    def __init__(self): self.moves = []
    def current_player(self): return len(self.moves)
    def legal_actions(self): return list(range(10))
    def apply(self, action): self.moves.append(action)
    def is_terminal(self): return len(self.moves) == 2
    def view(self, seat): return {}
    def payoffs(self): return self.moves

class Highest(Game):
    name = "highest"
    options = (Option("book", "none", "any text"),)
    def new_state(self, chance): return Pick()
"""
NAMES = ("Zoe Zephyr", "Yann Yarrow", "Xia Xylem")


def stand_in(spec):
    """Each bot plays its parameter `pick`. One that picks 0 forfeits, with a telling answer."""
    picks = [params.get("pick", 1) for params in spec.params]
    games = []
    for leg in range(spec.legs):
        for number, board in enumerate(spec.boards):
            state, positions = deal(spec.game.load(), board.chance), board.positions(leg)
            for position in positions:
                state.apply(picks[position])
            games.append(Played(leg, number, positions, tuple(state.moves), tuple(state.moves)))
    fault = FaultRecord(0, 0, 0, FaultKind.ILLEGAL, "PRIVATE", "", True, 2, move=0, answer="'ZZ'")
    faults = tuple(
        replace(fault, position=position) for position, pick in enumerate(picks) if pick == 0
    )
    return MatchResult(tuple(games), faults, (), ({}, {}), ({}, {}))


@pytest.fixture
def contest(tmp_path, monkeypatch):
    monkeypatch.setattr(setup, "LocalPool", lambda *_, **options: InstantPool(stand_in, size=1))
    (tmp_path / "game.py").write_text(GAME)
    (tmp_path / "arena.toml").write_text('game = "game.py"\nboards = 2\nsandbox = "off"\n')
    (tmp_path / "cunning.py").write_text(sdk_bot("pass"))
    (tmp_path / "class.csv").write_text("Student,ID\nWanda Wort,770123\n")
    league = League(tmp_path)
    league.authors(add="class.csv")
    for name, pick in zip(NAMES, (0, 3, 5), strict=True):
        submit(league, name, pick)
    return league


def submit(league, name, pick):
    league.submit("cunning.py", name=name, params={"pick": pick}, check=False)


def rotations(stored, match, board):
    packed = board_replay(stored, BoardId(match, board), anonymous=False).packed
    return json.loads(unpacked(f'data-packed="{packed}"'))


def published(index):
    return unescape("".join(map(readable, files(index.parent).values())))


def test_the_front_page_says_what_the_tables_say(contest, tmp_path, page):
    results = contest.run(rounds=3, title="Week <1>")
    visit(page, results.report(tmp_path / "out", rank_by="payoff"))
    assert page.text_content("h1") == "Week <1>"
    assert "Ranked by payoff per game" in page.text_content("#leaderboard")
    assert "Only 6 of the 36 games are distinct" in texts(page, ".notice")[0]
    last = results.leaderboard("payoff")[-1]
    assert last.no_interval in texts(page, "#leaderboard tbody tr:last-child td")
    page.click(f"#leaderboard a:has-text('{last.bot}')")
    page.wait_for_load_state()
    forfeits = [str(meeting.forfeits) for meeting in results.versus() if meeting.bot == last.bot]
    assert texts(page, "#versus td:last-child") == forfeits != ["0", "0"]


def test_two_orders_that_disagree_are_pointed_out(contest):
    contest.run(rounds=1)
    report = gather(contest)
    disputed = replace(report.leaderboard, disagreement=NAMES[:2])
    index = pages.render(replace(report, leaderboard=disputed))["index.html"]
    assert f"{NAMES[0]} has the higher rating, but {NAMES[1]} the higher payoff" in index


def test_a_rolling_report_has_a_page_for_each_bot_with_its_versions(contest, tmp_path, page):
    results = contest.run(rolling=True)
    submit(contest, NAMES[0], 9)
    contest.resume(matches=3)
    index = results.report(tmp_path / "out")
    assert len(list(index.parent.glob("bots/*"))) == 3
    page.set_viewport_size(PHONE)
    visit(page, index)
    assert texts(page, "#leaderboard td:has(.mark)") == [f"{NAMES[0]}@2 provisional"]
    page.click("#leaderboard td:has(.mark) a")
    page.wait_for_load_state()
    rows = {
        row.version: row for row in results.leaderboard(all_versions=True) if row.bot == NAMES[0]
    }
    assert texts(page, "#versions td.name") == ["2 current provisional", "1"]
    assert texts(page, "#versions td:nth-child(2)") == [f"{rows[n].rating:.2f}" for n in (2, 1)]
    assert page.evaluate("document.querySelector('#versions img').naturalWidth") > 0
    assert "None." in page.text_content("#faults"), "its faults were version 1's"
    assert fits(page)
    [profile] = [bot for bot in gather(contest).profiles if bot.standing.bot == NAMES[0]]
    assert {rating for _, rating in profile.ratings} == {row.rating for row in rows.values()}


def test_a_forfeit_is_still_shown_once_its_fault_is_dropped(contest, monkeypatch):
    monkeypatch.setattr(RollingPlan, "faults_kept", 1)
    results = contest.run(rolling=True, matches=6)
    first, *_, last = sorted({seat.match for seat in results.seats() if seat.forfeited})
    with opened(contest) as stored:
        for match, flag in ((first, "forfeit_unplaced"), (last, "absent")):
            for leg in rotations(stored, match, 2):
                assert leg[flag] == [bot == NAMES[0] for bot in leg["bots"]]
        for board in (BoardId(0, 1), BoardId(1, 3), BoardId(10**30, 1)):
            with pytest.raises(InputError, match="has not been played"):
                board_replay(stored, board, anonymous=False)


@pytest.mark.parametrize(
    ("where", "absent", "unplaced"),
    [
        ({"board": 0, "message": 1}, [1, 2, 3, 4], []),
        ({"board": 1, "message": 5}, [3, 4], []),
        ({"board": 0, "message": 2, "side_by_side": 2}, [3, 4], [2]),
        ({"board": 3, "message": 5, "side_by_side": 2}, [], [3]),
    ],
)
def test_the_boards_that_a_forfeit_touches(contest, monkeypatch, where, absent, unplaced):
    fault = FaultRecord(0, 0, kind=FaultKind.CRASH, detail="", place="", forfeit=True, **where)
    pool = InstantPool(lambda spec: replace(stand_in(spec), faults=(fault,)), size=1)
    monkeypatch.setattr(setup, "LocalPool", lambda *_, **options: pool)
    contest.run(matches=1, boards=4)
    with opened(contest) as stored:
        first_legs = {board: rotations(stored, 1, board)[0] for board in range(1, 5)}
    for flag, boards in (("absent", absent), ("forfeit_unplaced", unplaced)):
        assert [board for board, leg in first_legs.items() if any(leg[flag])] == boards


def test_a_disqualified_bot_is_in_no_ranking_and_its_seat_links_nowhere(contest, tmp_path, page):
    results = contest.run(rounds=1)
    contest.disqualify(NAMES[0])
    site = results.report(tmp_path / "out").parent
    assert not any(NAMES[0] in text for name, text in files(site).items() if "replays/" not in name)
    match = next(seat.match for seat in results.seats() if seat.bot == NAMES[0])
    visit(page, min(site.glob(f"replays/{match}-*")))
    assert texts(page, "#totals td.name")[-1] == f"{NAMES[0]} forfeit disqualified"
    assert texts(page, "#totals a") in ([NAMES[1]], [NAMES[2]])


def test_an_anonymous_report_names_nobody_in_answers_rules_or_title(contest, tmp_path):
    book = "/srv/books/wort_770123_cunning.py"
    results = contest.run(rounds=1, title="Won by xia xylem", rules={"book": book})
    named = published(results.report(tmp_path / "named"))
    assert "'ZZ'" in named and "PRIVATE" not in named and "/srv" not in named
    index = results.report(tmp_path / "out", anonymous=True)
    for word in (*" ".join(NAMES).split(), "'ZZ'", "wort", "770123", "cunning"):
        assert word.lower() in named.lower()
        assert word.lower() not in published(index).lower()
    headings = [
        re.search("<h1><bdi>(.*?)<", files(index.parent)[f"bots/{n}.html"])[1] for n in "123"
    ]
    assert headings == sorted(headings), "the numbers must not follow the order of entry"


def test_a_gauntlet_shows_its_table(contest, tmp_path, page):
    params = {"pick": [0, 7], "book": ["by Wort"], "student": [770123]}
    result = contest.gauntlet(NAMES[2], baseline=NAMES[1], params=params)
    results = contest.results(result.tournament)
    index = results.report(tmp_path / "out")
    visit(page, index)
    assert texts(page, "td:nth-child(2)") == [row.verdict for row in result.candidates]
    assert texts(page, "td.name")[0] == f'{NAMES[2]} pick=7 book="by Wort" student=770123'
    assert "PRIVATE" in result.candidates[1].forfeit and "PRIVATE" not in published(index)
    anonymous = published(results.report(tmp_path / "out", anonymous=True))
    assert "pick=7" in anonymous
    assert not re.search("Xia|Yann|Wort|770123", anonymous)
