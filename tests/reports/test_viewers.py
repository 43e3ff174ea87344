"""The replay viewers, in real browsers."""

import re
import zipfile
from pathlib import Path

from arena import League
from arena.games.racehorse.hand import Hand
from arena.games.racehorse.scoring import trick_winner
from arena.model.rows import Fault
from arena.model.steps import Step
from arena.reports.html.content import Rotation
from tests.browsers import LAPTOP, PHONE, fits, in_view, texts
from tests.leagues import synthetic_league
from tests.reports.sites import files, first_replay, show, visit
from tests.scripts import sdk_bot

LOOKALIKE = """
from arena.games import Game, State

class Pick(State):  # PRIVATE
    def __init__(self): self.moves = []
    def current_player(self): return len(self.moves)
    def legal_actions(self): return ["</pre><b>low", "</pre><b>high"]
    def apply(self, action): self.moves.append(action)
    def is_terminal(self): return len(self.moves) == 2
    def view(self, seat): return {}
    def payoffs(self): return [0.5, -0.5]

class Lookalike(Game):
    name = "racehorse"
    unit = "<b>$pick^$"
    def new_state(self, chance): return Pick()
"""


def cards(page, selector):
    return page.eval_on_selector_all(
        selector,
        "boxes => boxes.map(box =>"
        " [...box.querySelectorAll('.card')].map(card => card.dataset.card).sort())",
    )


def step(page):
    page.keyboard.press("ArrowRight")
    return page.text_content("#story")


def test_keys_step_through_a_hand_as_it_was_played(league, site, page):
    path, match, board = first_replay(site)
    game = league.results().game(match, 1, board)
    hand = game.record[0]
    visit(page, path)
    assert texts(page, ".who") == list(game.bots)
    assert cards(page, ".held") == [sorted(held) for held in hand["cards"]]
    for seat, bid in hand["bids"]:
        page.keyboard.press("ArrowRight")
        assert texts(page, ".front")[seat] == bid
    for first in range(0, 30, 5):
        trick = hand["plays"][first : first + 5]
        for _ in trick:
            page.keyboard.press("ArrowRight")
        assert cards(page, ".front") == [[card] for _, card in sorted(trick)]
        winner = game.bots[trick_winner(trick, hand["trump"])]
        assert page.text_content("#story").endswith(f"{winner} takes the trick.")
    assert cards(page, ".held") == [[]] * 5
    page.keyboard.press("ArrowRight")
    assert [int(text) for text in texts(page, ".front")] == hand["payoffs"]
    assert "High" in texts(page, "#details td:nth-child(3)")[hand["points"]["high"]]
    trumps = {card for held in hand["cards"] for card in held if card[1] == hand["trump"]}
    assert page.locator(".card.trump").count() == len(trumps)
    page.keyboard.press("ArrowRight")
    assert cards(page, ".held") == [sorted(held) for held in game.record[1]["cards"]]
    page.keyboard.press("End")
    assert [int(text) for text in texts(page, "#details td:last-child")] == list(game.payoffs)
    page.keyboard.press("Shift+ArrowLeft")
    page.keyboard.press("ArrowLeft")
    assert page.url.endswith("#leg=1&hand=1&step=0")


def test_buttons_step_and_the_address_keeps_the_place(site, page):
    visit(page, first_replay(site)[0])
    for name in ("next", "forward", "forward", "back"):
        page.click(f"button.{name}")
    assert page.url.endswith("#leg=1&hand=2&step=1")
    story = page.text_content("#story")
    page.reload()
    assert page.text_content("#story") == story
    page.click("button.result")
    assert re.search("makes|is set", page.text_content("#story"))
    page.select_option("#controls select", index=0)
    assert page.url.endswith("hand=1&step=0")


def test_a_rotation_has_the_same_deal_and_other_bots(league, site, page):
    path, match, board = first_replay(site)
    visit(page, path)
    page.click("button.next")
    deal = cards(page, ".held")
    page.click("#rotations button:has-text('Leg 3')")
    assert texts(page, ".who") == list(league.results().game(match, 3, board).bots)
    assert cards(page, ".held") == deal
    assert "raiser had forfeited" in page.text_content("#fault-notes")
    page.keyboard.press("5")
    assert texts(page, ".who") == list(league.results().game(match, 5, board).bots)


def test_a_fault_opens_at_its_move_and_says_what_the_bot_answered(league, site, page):
    faults = league.results().faults()
    visit(page, site / "index.html")
    page.click("#leaderboard a:has-text('raiser')")
    page.wait_for_load_state()
    assert texts(page, "#faults td:first-child") == [fault.id for fault in faults]
    page.locator("#faults a").nth(1).click()
    assert page.text_content(".followed .who") == "raiser"
    hand = league.results().game(faults[1].match, faults[1].leg, faults[1].board).record[0]
    seat, default = (hand["bids"] + hand["plays"])[faults[1].move]
    assert page.url.endswith(f"leg={faults[1].leg}&hand=1&step={faults[1].move + 1}")
    assert page.text_content("#story.fault").startswith(
        "raiser answered '<b>9X', which is illegal: a strike. The default, "
    )
    assert cards(page, ".front.default")[-1] == [default] == cards(page, ".front")[seat]
    for size in (LAPTOP, PHONE):
        page.set_viewport_size(size)
        assert in_view(page, "#story, #controls button, #rotations button, .felt")
    page.locator("#fault-notes button").last.click()
    assert "raiser raised an error: a forfeit." in page.text_content("#story")
    stories = [step(page) for _ in range(40)]
    assert any(story.startswith("raiser has forfeited. The default") for story in stories)
    assert not re.search("raiser (plays|leads|passes|bids)", "".join(stories))


def test_the_keys_work_after_the_chooser_and_the_current_leg_keeps_the_place(site, page):
    visit(page, first_replay(site)[0])
    page.focus("#controls select")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowRight")
    page.click("#rotations [aria-pressed=true]")
    assert page.url.endswith("#leg=1&hand=2&step=1")
    assert texts(page, "#details th") == ["Bot", "Bids", "Balance"]
    page.focus("#controls select")
    page.keyboard.press("3")
    assert page.url.endswith("#leg=3&hand=2&step=0")


def test_firefox_follows_a_fault_and_takes_the_keys(league, site, firefox):
    rows, fault = league.results().leaderboard(), league.results().faults()[1]
    firefox.set_viewport_size(LAPTOP)
    visit(firefox, site / "index.html")
    firefox.click("#leaderboard th:last-child")
    assert firefox.text_content("#leaderboard td.name") == "raiser" != rows[0].bot
    firefox.click("#leaderboard td.name a")
    firefox.wait_for_selector("#faults a")
    firefox.click("#faults tr:nth-child(2) a")
    firefox.wait_for_selector("#story.fault")
    assert "answered '<b>9X'" in firefox.text_content("#story")
    firefox.evaluate("document.querySelector('#controls select').focus()")
    firefox.press("ArrowRight")
    assert firefox.evaluate("location.hash").endswith(f"hand=1&step={fault.move + 2}")
    firefox.set_viewport_size(PHONE)
    assert fits(firefox)


def test_an_opening_and_a_set_smudge_are_told_as_such(tmp_path, page):
    """The hand is made up: the pitcher takes every point, and loses only the last trick."""
    held = ["AS KS QS JS 2S 2H", "3C 4C 5C 6C 7C 9H", "3D 4D 5D 6D 7D 3H"]
    held = [line.split() for line in (*held, "8C 9C TC JC QC 4H", "8D 9D TD JD QD 5H")]
    hand = Hand(held, dealer=4)
    for action in ("smudge", *(card for trick in zip(*held, strict=True) for card in trick)):
        hand.apply(action)
    none = [False] * 5
    bots = list("abcde")
    rotation = Rotation(bots, [1] * 5, hand.payoffs(), none, none, [], 2, [hand.record()])
    show(page, tmp_path, rotation)
    assert step(page).startswith("Opening: a bid of smudge is played for a, not by it.")
    assert step(page).startswith("Opening: A♠")
    assert texts(page, ".tags .fault") == ["opening"]
    assert step(page).startswith("b plays 3♣")
    page.keyboard.press("End")
    assert "High, Low, Jack, Game, having taken 5 of the 6 tricks" in page.text_content("#story")


def test_a_released_leagues_fault_opens_at_its_hand(tmp_path, page):
    with zipfile.ZipFile(Path(__file__).parents[1] / "store/format_1.zip") as archive:
        archive.extractall(tmp_path)
    results = League(tmp_path).results()
    fault = [fault for fault in results.faults() if fault.place][-1]
    site = results.report(tmp_path / "out").parent
    visit(page, site / f"replays/{fault.match}-{fault.board}.html", f"#fault={fault.id}")
    assert f"in {fault.place}, at a move that was not recorded" in page.text_content("#story")
    assert page.url.endswith(f"leg={fault.leg}&{fault.place.replace(' ', '=')}&step=0")


def test_simultaneous_moves_with_an_opening_and_a_fault(tmp_path, page):
    (tmp_path / "odd.py").write_text(sdk_bot("if len(turn.view['mine']) == 2: return 'X'"))
    league = League(tmp_path)
    league.submit("odd.py", "sample:passive", check=False)
    settings = {"game": "dilemma", "rules": {"rounds": 4}, "opening": 1, "move_time": "5s"}
    results = league.run(matches=1, boards=1, **settings)
    fault, site = results.faults()[0], results.report(tmp_path / "out").parent
    bots, moves = results.game().bots, results.game().record
    visit(page, site / "replays/1-1.html")
    assert page.text_content("pre").startswith("No rounds yet")
    assert step(page).split("\n")[1:] == [
        f"Opening: {own[0]} is played for {bot}, not by it."
        for bot, own in zip(bots, moves, strict=True)
    ]
    page.click(f"#fault-notes button:has-text('{fault.id}')")
    assert set(page.text_content("#story.fault").split("\n")) == {
        "At the same time:",
        "odd answered 'X', which is illegal: a strike. The default, C, is played for it.",
        "passive plays C.",
    }
    assert [line.split()[-1] for line in page.text_content("pre").split("\n")[1:]] == [
        own[:3] for own in moves
    ]
    step(page)
    assert "Result: " in page.text_content("#result")
    assert not re.search("deal|luck|hand", page.inner_text("main"))
    page.keyboard.press("ArrowLeft")
    for size in (LAPTOP, PHONE):
        page.set_viewport_size(size)
        page.evaluate("scrollTo(0, 0)")
        assert in_view(page, "#story, #stage, #controls button, #playback button")


def test_a_long_game_keeps_its_faults_and_its_end(tmp_path, page):
    steps = [
        Step(move, (0,), ("x",), False, f"after {move}", number=move + 1) for move in (0, 70, 99)
    ]
    fault = Fault("1.1", "a", "timeout", 1, 1, 1, "", True, "", None, None, None, move=70)
    game = {"first": "", "steps": steps}
    rotation = Rotation(["a", "b"], [1, 1], [1, 0], [False] * 2, [False, True], [fault], 0, game)
    show(page, tmp_path, rotation, "text", "#fault=1.1")
    assert page.text_content("pre") == "after 70"
    assert "left out here: 69.\na ran out of time: a forfeit." in page.text_content("#story")
    assert "a has forfeited. The default, x," in step(page)
    assert "b forfeited this match, so some of its moves" in texts(page, ".notice")[0]


def test_eight_seats_do_not_overlap(tmp_path, page):
    league = synthetic_league(tmp_path, 2, 1, players=8, boards=1, rules={"hands": 1})
    visit(page, first_replay(league.results().report(tmp_path / "out").parent)[0])
    for width in (1280, 950, 700, 375):
        page.set_viewport_size({"width": width, "height": 550})
        boxes = [seat.bounding_box() for seat in page.locator(".seat").all()]
        assert len(boxes) == 8
        assert fits(page)
        for number, a in enumerate(boxes):
            for b in boxes[:number]:
                assert abs(a["x"] - b["x"]) >= a["width"] or abs(a["y"] - b["y"]) >= a["height"]


def test_another_game_replays_as_text_whatever_its_name(tmp_path, page):
    (tmp_path / "racehorse.py").write_text(LOOKALIKE)
    league = League(tmp_path)
    league.submit("sample:random", "sample:passive", check=False)
    results = league.run(matches=1, boards=1, game=str(tmp_path / "racehorse.py"))
    site = results.report(tmp_path / "out").parent
    assert not re.search("PRIVATE|<b>\\$pick", "".join(files(site).values()))
    visit(page, site / "replays/1-1.html")
    for leg in (1, 2):
        page.click(f"#rotations button:has-text('Leg {leg}')")
        game = results.game(1, leg, 1)
        for seat, action in game.record:
            page.keyboard.press("ArrowRight")
            assert page.text_content("#story").startswith(f"{game.bots[seat]} plays {action}.")
        assert page.text_content("pre") == "Payoffs: {} +0.5, {} -0.5".format(*game.bots)
        page.keyboard.press("Home")
