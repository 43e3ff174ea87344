"""`sample:llm` asks a model for its moves, and reads the answers that models give."""

import json
import re
import shlex
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest

from arena import play_local
from arena.api import gauntlet
from arena.errors import BotError, InputError
from arena.games import catalog
from protocol import Turn
from protocol.sdk import _OpenTurn
from sample_bots import llm
from tests.conftest import QUICK
from tests.gateway.provider import KEY, KEY_ENV, Provider, prompt_of
from tests.pages import blocks

GATEWAY = '[gateway]\nurl = "http://127.0.0.1:1/v1"\nmodels = ["small"]'
PACKAGES = {"openspiel": "pyspiel", "kaggle": "kaggle_environments"}


def need_package(name):
    if not find_spec(name):
        pytest.skip(f"needs {name}")


def listed(*legal):
    return Turn({}, list(legal), events=[], move_ms=0, bank_ms=0)


def open_turn(default):
    return _OpenTurn({}, [default], events=[], move_ms=0, bank_ms=0)


@pytest.mark.parametrize(
    ("reply", "turn", "action"),
    [
        ("D", listed("C", "D"), "D"),
        ('C is kind, but D pays.\n\n**Action:** "d".', listed("C", "D"), "D"),
        ("Action: C\nNo, wait.\nFinal action:\n```\nD\n```\nGood luck!", listed("C", "D"), "D"),
        ("Both C and D have merit.\nSo I will play D.", listed("C", "D"), "D"),
        ("Action: 2", listed("pass", "2"), "2"),
        ('Action: "2"', listed(1, 2), 2),
        ("Action: -1, I think", listed(1, -1), -1),
        ("Action: bxc3", listed("Bxc3", "bxc3"), "bxc3"),
        ("Action: 1", listed(True, 1), 1),
        ('Action: {"y":2,\n "x":1}', listed({"x": 2, "y": 1}, {"x": 1, "y": 2}), {"x": 1, "y": 2}),
        ("Action: `[60,\n40]` it is", open_turn([50, 50]), [60, 40]),
        ("Action: 2.5", open_turn(0), 2.5),
        ('Action: "EAST"', open_turn("NORTH"), "EAST"),
        ("I offer a deal.\nAction: [Accept]", open_turn(""), "I offer a deal.\nAction: [Accept]"),
    ],
)
def test_it_reads_the_action_that_a_reply_means(reply, turn, action):
    assert json.dumps(llm.read_action(reply, turn)) == json.dumps(action)


@pytest.mark.parametrize(
    ("reply", "turn"),
    [
        ("", open_turn("")),
        ("Action: C or D", listed("C", "D")),
        ("Action: Cheat", listed("C", "D")),
        ("Action: 2.5", listed(2, 5)),
        ("Action: -1", listed(1, 2)),
        ("Action: " + "[" * 5000, listed("C", "D")),
        ("Action: half and half", open_turn([50, 50])),
        ("Action: 100", open_turn([50, 50])),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_it_guesses_at_no_reply_that_is_unclear(reply, turn):
    with pytest.raises(ValueError, match="That "):
        llm.read_action(reply, turn)


@pytest.fixture
def play_with(monkeypatch):
    """Plays a game in this process, with `answer` for the model. Returns it, and the requests."""

    def play(game, answer):
        requests = []

        def call_gateway(path, request):
            requests.append(json.loads(json.dumps(request)))
            return {"choices": [{"message": {"content": answer(request)}}]}

        known = {"/models": {"data": [{"id": "only"}]}, "/game": {"description": game.description}}
        monkeypatch.setattr(llm, "look_up", known.get)
        monkeypatch.setattr(llm, "call_gateway", call_gateway)
        return play_local(game, [llm.Llm] * game.players), requests

    return play


def last_action_shown(request):
    shown = re.findall(r"(?:Legal actions|Examples): (.*)", prompt_of(request))[-1]
    return f"Action: {json.dumps(json.loads(shown)[-1])}"


@pytest.mark.parametrize(
    ("name", "rules", "in_every_prompt"),
    [
        ("racehorse", {"hands": 1}, "right to pitch"),
        ("blotto", {"rounds": 2}, "split their troops"),
        ("openspiel:tic_tac_toe", {}, "observation: "),
        ("kaggle:connectx", {}, '"type": "configuration"'),
        ("kaggle:hungry_geese", {"episodeSteps": 4}, "geese: "),
    ],
)
def test_it_plays_any_game_with_one_call_a_move(play_with, name, rules, in_every_prompt):
    need_package(PACKAGES.get(name.partition(":")[0], "arena"))
    state, requests = play_with(catalog.find(name)(rules=rules), last_action_shown)
    assert state.is_terminal()
    assert {len(request["messages"]) for request in requests} == {1}
    assert all(in_every_prompt in prompt_of(request) for request in requests)


def test_in_textarena_the_reply_is_the_move_without_its_thoughts(play_with):
    def answer(request):
        assert "Examples" not in prompt_of(request)
        cell = re.findall(r"\[\d\]", prompt_of(request))[-1]
        return f"<think>My secret plan is [0].</think>\nI take {cell}"

    need_package("textarena")
    state, _ = play_with(catalog.find("textarena:TicTacToe")(), answer)
    assert state.record()["moves"][:2] == [[0, "I take [8]"], [1, "I take [7]"]]


def test_it_asks_once_more_after_an_illegal_answer_and_no_more(play_with):
    game = catalog.find("dilemma")(rules={"rounds": 1})
    state, requests = play_with(game, lambda request: "D" if request["messages"][1:] else None)
    assert state.record() == ["D", "D"]
    assert [len(request["messages"]) for request in requests] == [1, 3, 1, 3]
    assert 'Legal actions: ["C", "D"]' in prompt_of(requests[1])

    replies = iter(["Action: flee", "Action: hide", "Action: C"])
    with pytest.raises(BotError, match="It played 'hide'"):
        play_with(game, lambda request: next(replies))


@pytest.fixture
def provider(arena):
    """A provider whose large model defects, and whose small one cooperates."""
    arena.environment[KEY_ENV] = KEY
    with Provider(
        lambda request: f"Action: {'D' if request['model'] == 'large' else 'C'}"
    ) as stand_in:
        yield stand_in


def test_the_docs_command_finds_the_better_model(arena, provider):
    settings = 'game = "dilemma"\nmove_time = "5s"\nworkers = 2\nrules = {rounds = 10}\n'
    arena.write("arena.toml", settings + provider.toml())
    [command] = [block for block in blocks("models.md", "sh") if "gauntlet sample:llm" in block]
    first, second = arena.json(*shlex.split(command)[1:], "--seed", 1)
    assert (first["params"], first["verdict"]) == ({"model": "large"}, "best")
    assert second["params"] == {"model": "small"}
    assert second["payoff"] < first["payoff"]
    assert first["calls"] >= 20 * first["boards"] > 0


def test_a_mistyped_model_is_refused_before_any_call(arena, provider):
    arena.write("arena.toml", provider.toml())
    with pytest.raises(InputError, match=r"no model 'larg'\. Did you mean 'large'"):
        arena.league.gauntlet("sample:llm", params={"model": ["small", "larg"]}, best=True)
    assert not provider.requests


def test_a_game_file_is_described_to_the_model_and_a_fault_is_reproduced(arena, provider):
    game = blocks("games.md", "python")[0].replace("summary =", 'description = "Be bold."; _ =')
    arena.write("game.py", game)
    settings = 'game = "game.py"\nplayers = 2\nrules = {rounds = 1}\n'
    arena.write("arena.toml", QUICK + settings + provider.toml())
    arena.write("mine/bot.toml", "[params]\nprompt = 'Be kind, always.'\ntemperature = 0")
    arena.write("mine/bot.py", Path(llm.__file__).read_text())
    arena.enter(arena.folder / "mine", "sample:passive")
    arena("run", "--matches", 1)
    first = provider.requests[0]
    assert (first["model"], first["temperature"]) == ("small", 0)
    assert prompt_of(first).startswith("Be kind, always.\n\nThe game is standoff. Be bold.")
    assert [fault["answer"] for fault in arena.json("faults")] == ["'C'", "'C'"]

    calls = len(provider.requests)
    done = arena("debug")
    assert "made an illegal move again" in done.stdout
    assert "not the recorded one" not in done.stderr
    assert len(provider.requests) == calls


def test_without_a_gateway_it_says_what_it_needs(arena):
    done = arena("check", "sample:llm", "--game", "dilemma", status=1)
    assert "needs a [gateway] in arena.toml" in done.stdout + done.stderr


def test_a_gauntlet_without_a_gateway_says_why_its_models_forfeit(arena):
    arena.write("arena.toml", 'game = "dilemma"\nrules = {rounds = 5}\nboards = 1\n')
    done = arena("gauntlet", "sample:llm", "--param", "model=small,large", "--best", status=1)
    assert "needs a [gateway]" in done.stdout + done.stderr


@pytest.mark.parametrize("command", ["duel", "gauntlet"])
@pytest.mark.parametrize(
    ("settings", "flags", "boards", "seconds"),
    [("", (), 5, 600), (GATEWAY, (), 1, 7200), (GATEWAY, ("--boards", 3, "--for", "5m"), 3, 300)],
    ids=["no gateway", "gateway", "flags"],
)
def test_with_a_gateway_matches_are_short_and_a_comparison_has_longer(
    arena, monkeypatch, command, settings, flags, boards, seconds
):
    asked = []

    def note(setup, *arguments):
        request = arguments[-2]
        asked.append((setup.settings.boards, request.deadline - time.time()))
        sys.exit(0)

    monkeypatch.setattr(gauntlet, command, note)
    arena.write("arena.toml", settings)
    arena.read(command, "sample:llm", "sample:random", *flags)
    assert asked == [(boards, pytest.approx(seconds, abs=100))]
