"""Games' own pictures and text boards, and replays that play by themselves."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest

from arena.games import Chance, catalog
from arena.games.dilemma import Dilemma
from arena.games.drawing import BLUE, ORANGE
from arena.games.stepper import Stepper
from tests.browsers import LAPTOP, PHONE, fits
from tests.games.test_conformance import race
from tests.reports.sites import LONG, MARKUP, first_replay, played_at_random, show, visit

NAMES = [MARKUP, LONG]
SVG = "{http://www.w3.org/2000/svg}"


def after(name, *actions, **rules):
    """The picture of a game after those actions, parsed."""
    if name.startswith("openspiel"):
        pytest.importorskip("pyspiel")
    state = Stepper(catalog.find(name)(None, rules), Chance(1)).state
    for action in actions:
        if isinstance(action, dict):
            state.apply_together(action)
        else:
            state.apply(action)
    return ElementTree.fromstring(state.draw(["ada", "bo"]))


def shapes(picture, tag, **attributes):
    found = picture.iter(SVG + tag)
    return [shape for shape in found if attributes.items() <= shape.attrib.items()]


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("dilemma", {"rounds": 130}),
        ("blotto", {"troops": 1}),
        ("openspiel:chess", {"chess960": True}),
        ("openspiel:connect_four", {"rows": 5, "columns": 9}),
        ("openspiel:tic_tac_toe", {}),
    ],
)
def test_every_step_is_drawn_at_one_size_with_the_names_as_text(name, rules):
    if name.startswith("openspiel"):
        pytest.importorskip("pyspiel")
    game = played_at_random(catalog.find(name)(None, rules), NAMES).game
    texts = [game.first_picture, *(step.picture for step in game.steps)]
    pictures = [ElementTree.fromstring(text) for text in texts]
    assert len({picture.get("viewBox") for picture in pictures}) == 1
    assert len(set(texts)) > 0.9 * len(texts)
    assert MARKUP in [label.text for label in shapes(pictures[-1], "text")]


def test_the_pictures_show_what_was_played():
    dilemma = after("dilemma", {0: "C", 1: "D"}, {0: "D", 1: "D"}, rounds=2)
    squares = shapes(dilemma, "rect", width="16")
    assert [square.get("fill") for square in squares] == [BLUE, ORANGE, ORANGE, ORANGE]

    blotto = after("blotto", {0: [2, 2, 0], 1: [0, 0, 4]}, troops=4, fields=3)
    assert [bar.get("height") for bar in shapes(blotto, "rect", fill=BLUE)] == ["50", "50"]
    assert [bar.get("height") for bar in shapes(blotto, "rect", fill=ORANGE)] == ["100"]

    chess = after("openspiel:chess", "e4")
    assert catalog.find("openspiel:chess")().new_state(Chance(1)).current_player() == 1
    heights = {label.text: float(label.get("y")) for label in shapes(chess, "text")}
    pawn = min(shapes(chess, "text", fill="white"), key=lambda piece: float(piece.get("y")))
    assert heights["ada"] < heights["5"] < float(pawn.get("y")) < heights["3"] < heights["bo"]
    assert pawn.get("x") == next(x.get("x") for x in shapes(chess, "text") if x.text == "e")

    connect_four = after("openspiel:connect_four", "x6")
    key, dropped = shapes(connect_four, "circle", fill="#d64533")
    assert dropped is shapes(connect_four, "circle")[-1] and float(key.get("cy")) < 30


def test_a_picture_runs_no_script_and_a_bad_one_gives_way_to_the_text(tmp_path, page):
    def draw(state, names):
        script = "<script>console.log('ran')</script><image href='http://localhost:9/x'/>"
        good = f"<svg xmlns='{SVG[1:-1]}' viewBox='0 0 2 1'>{script}<!-- \ud800 --></svg>"
        return [good, "<svg", 7, good][len(state.steps)]  # Later steps raise IndexError.

    game = race(draw=draw, is_terminal=lambda state: len(state.steps) == 4)
    rotation = played_at_random(game, ["a", "b"])
    first = replace(rotation.game, first_picture=rotation.game.steps[2].picture)
    show(page, tmp_path, replace(rotation, game=first), "text")
    page.set_viewport_size(PHONE)
    page.wait_for_function("stage.style.getPropertyValue('--shape') == 2")
    box = page.locator("#stage").bounding_box()
    for shown in ("pre", "pre", "img", "pre"):
        page.keyboard.press("ArrowRight")
        page.wait_for_selector(f"#stage {shown}")
        assert page.locator("#stage > :visible").count() == 1
        assert page.locator("#stage").bounding_box() == box
    page.keyboard.press("Home")
    page.click("text=Show as text")
    assert page.is_visible("#stage pre")


def test_a_text_board_keeps_its_shape_and_its_place(tmp_path, page):
    def position(state, names):
        return "\n".join(["| x " * 15] * (3 + len(state.steps)) + ["Some words to wrap. " * 5])

    game = race(show_position=position, is_terminal=lambda state: len(state.steps) == 5)
    show(page, tmp_path, played_at_random(game, [LONG, "b"]), "text")
    page.add_style_tag(content="pre { white-space: pre-wrap }")  # As the site has.
    for size in (PHONE, LAPTOP):
        page.set_viewport_size(size)
        page.keyboard.press("Home")
        box = page.locator("pre").bounding_box()
        for _ in range(5):
            page.keyboard.press("ArrowRight")
            assert page.locator("pre").bounding_box() == box
        overflow = "pre => [pre.scrollWidth - pre.clientWidth, pre.scrollHeight - pre.clientHeight]"
        assert page.eval_on_selector("pre", overflow) == [0, 0] and fits(page)


def test_a_game_plays_by_itself_at_the_chosen_speed_until_a_key_is_pressed(tmp_path, page):
    page.clock.install()
    show(page, tmp_path, played_at_random(Dilemma(rules={"rounds": 20}), NAMES), "text")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    page.click("button.play")
    page.clock.run_for(2 * 900 + 10)
    assert page.url.endswith("step=2")
    page.select_option(".speed", "4")
    page.clock.run_for(900 + 10)
    assert page.url.endswith("step=6")
    page.keyboard.press("ArrowLeft")
    page.clock.run_for(5000)
    assert page.url.endswith("step=5")
    page.keyboard.press("p")
    page.clock.run_for(10_000)
    assert page.url.endswith("step=20") and page.text_content("button.play") == "Play"


def test_racehorse_goes_on_to_the_next_leg_and_fills_the_screen(site, page):
    page.clock.install()
    visit(page, first_replay(site)[0], "#hand=2&step=99")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    assert "per hand" in page.text_content("#result")
    page.keyboard.press("ArrowLeft")
    assert not page.is_visible("#result")
    page.click("button.play")
    page.clock.run_for(700 + 4000 + 10)
    assert page.url.endswith("leg=2&hand=1&step=0")
    page.click("button.fill")
    assert not page.is_visible("nav") and page.is_visible(".felt")
    page.click("button.fill")
    page.wait_for_selector("nav")
