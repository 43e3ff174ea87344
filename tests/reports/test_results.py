"""Replays tell who won and whose moves were whose, in `arena replay` and in the browser."""

import re
from types import SimpleNamespace

import pytest

from arena import InputError, League
from arena.api.reading.game_result import result_text
from tests.browsers import texts
from tests.reports.sites import visit
from tests.scripts import sdk_bot


@pytest.fixture(scope="module")
def league_with_forfeit(tmp_path_factory):
    """A bot defects twice against one that never does, and then errs until it has forfeited."""
    league = League(tmp_path_factory.mktemp("league"))
    bot = sdk_bot("if len(turn.view['mine']) < 2: return 'D'\nraise ValueError")
    (league.folder / "broken.py").write_text(bot)
    league.submit(league.folder / "broken.py", "sample:passive", check=False)
    league.run(matches=1, boards=1, game="dilemma", rules={"rounds": 6}, move_time="5s")
    return league


@pytest.fixture(scope="module")
def forfeited(league_with_forfeit):
    return league_with_forfeit.results()


def test_the_text_never_gives_a_default_action_as_the_bots_own(forfeited):
    text = forfeited.replay()
    assert "Fault 1.3 (round 5, step 5): broken raised an error: a forfeit." in text
    assert re.search(r"broken\* +DDCCCC", text)
    assert "passive wins by forfeit.\nResult: passive +12, broken +22 (forfeit), in all." in text
    assert "--positions marks each" in text
    absent = forfeited.replay(leg=2)
    assert "broken had forfeited before" in absent and "default for broken  CCCCCC" in absent

    positions = forfeited.replay(positions=True)
    assert re.findall(r"^Step (\d)", positions, re.MULTILINE) == list("0123456")
    assert re.findall(r"broken plays (\w)", positions) == ["D", "D"]
    assert positions.count("The default, C, is played for it.") == 4


def test_a_bot_has_no_decisions_after_its_forfeit_and_its_rival_no_loss(league_with_forfeit):
    league, results = league_with_forfeit, league_with_forfeit.results()
    assert [(row.leg, row.move) for row in results.decisions("broken")] == [
        (1, move) for move in range(1, 6)
    ]
    with pytest.raises(InputError, match=r"not asked for move 6.* at move 5 \(fault 1.3\)\."):
        league.debug("broken", move=6)
    with pytest.raises(InputError, match="not asked for move 1"):
        league.debug("broken", leg=2, move=1)
    league.feedback(league.folder / "out")
    assert not list(league.folder.glob("out/*/loss-*"))


def test_the_page_gives_the_same_result_and_puts_a_forfeit_last(forfeited, tmp_path, page):
    visit(page, forfeited.report(tmp_path).parent / "replays/1-1.html")
    assert not page.is_visible("#result")
    page.keyboard.press("End")
    assert forfeited.replay().endswith(page.text_content("#result"))
    assert texts(page, "#totals td.name") == ["passive", "broken forfeit"]
    assert texts(page, "#totals td:nth-child(2)") == ["+2.50", "+3.33"]


@pytest.mark.parametrize(
    ("positions", "payoffs", "sides", "forfeits", "expected"),
    [
        ((0, 1), (0, 0), (), (), "It is a draw.\nResult: a 0, b 0, per game."),
        ((1, 0), (2, -2), (), (), "b wins.\nResult: b +2, a -2, per game."),
        ((0, 1, 2), (1, 0, 1), (), (), "a and c share the win."),
        ((0, 1), (1, -1), (), (0, 1), "Nobody wins"),
        ((0, 1), (1, -1), (), (1,), "a wins.\n"),
        (
            (0, 1, 0, 1),
            (-3, 3, -3, 3),
            ((0, 2), (1, 3)),
            (),
            "b wins, with the side of seats 1 and 3.\nResult: b +3, a -3, per game.",
        ),
        ((0, 1, 2, 3), (3, -3, 3, -3), ((0, 2), (1, 3)), (), "a and c win, as partners."),
    ],
)
def test_the_words_for_a_result(positions, payoffs, sides, forfeits, expected):
    game = SimpleNamespace(sides=sides, units=1, unit="game")
    replay = SimpleNamespace(
        stored=SimpleNamespace(plan=SimpleNamespace(game=game)),
        played=SimpleNamespace(positions=positions, payoffs=payoffs, forfeited=()),
        line=SimpleNamespace(forfeited=[position in forfeits for position in range(4)]),
        names=["abcd"[position] for position in positions],
    )
    assert result_text(replay).startswith(expected)
