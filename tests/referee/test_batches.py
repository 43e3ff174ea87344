"""Legs whose boards are played side by side: the same games, and nothing gained or lost by it."""

import json
from dataclasses import replace
from hashlib import sha256

import pytest

from arena.api.resolve import sample_path
from arena.games import Chance
from arena.model.match import Board
from arena.referee import match
from arena.referee.match import play_match
from arena.referee.questions import questions
from arena.referee.rerun import rerun
from arena.settings.settings import Settings
from tests.matches import kinds, output, play, set_up, take_turns
from tests.scripts import batch_bot, sdk_bot

RELEASED_GAMES = "ee4b5e3ce0890e065f94bc7bf49cb5fa"
"""The hash of the records that the first release's `play_local` gave for the games below."""
RANDOM = "return self.rng.choice(turn.legal)"
# Prints each message, and lets SPOIL change the answers to its first batch of moves.
RAW = """import json, os, sys, msgpack, zmq
if "ARENA_ENDPOINT" in os.environ:
    socket = zmq.Context().socket(zmq.DEALER)
    socket.connect(os.environ["ARENA_ENDPOINT"])
    send = lambda value: socket.send(msgpack.packb(value))
    receive = lambda: msgpack.unpackb(socket.recv())
else:
    send = lambda value: print(json.dumps(value), flush=True)
    receive = lambda: json.loads(input())
send({"type": "hello", "protocol": 1, "features": ["future", "batch"]})
first = True
while (batch := receive())["type"] != "quit":
    print(json.dumps(batch), file=sys.stderr)
    answers = [
        {"type": "action" if part["type"] == "act" else "ready", "id": part["id"], "action": 1}
        for part in batch["messages"]
    ]
    if first and batch["messages"][0]["type"] == "act":
        first = False
        SPOIL
    send({"type": "batch", "id": batch["id"], "answers": answers})
"""


def raw(folder, spoil, stdio=False):
    (bot := folder / "raw").mkdir()
    (bot / "bot.py").write_text(RAW.replace("SPOIL", spoil))
    transport = 'transport = "stdio"' if stdio else ""
    (bot / "bot.toml").write_text(f'run = "bot.py"\n{transport}')
    return bot


@pytest.mark.parametrize("way", ["batched", "unbatched", "in process"])
def test_the_samples_play_the_games_that_they_played_in_the_first_release(tmp_path, way):
    spec, host = set_up(tmp_path, sample_path("passive"), take_turns(1), legs=2)
    names = ("steady", "bold", "random", "passive", "steady")
    bots = [host.copies[0].add(sample_path(name)) for name in names]
    if way == "unbatched":
        bots[3] = host.copies[0].put([("bot.py", sdk_bot("pass").encode())])
    spec = replace(
        spec,
        game=Settings(rules={"hands": 5}).game_spec(),
        bots=tuple(bots),
        boards=tuple(Board(Chance(n), tuple((s + n) % 5 for s in range(5))) for n in range(4)),
        in_process=way == "in process",
    )
    result = play_match(spec, host)
    game = spec.game.load()
    records = [rerun(game, Chance(played.board), played)[0].record() for played in result.games]
    assert not result.faults
    assert sha256(json.dumps(records).encode()).hexdigest()[:32] == RELEASED_GAMES


@pytest.mark.parametrize("game", ["dilemma", "blotto"])
def test_simultaneous_and_open_games_are_the_same_with_strikes_and_openings(tmp_path, game):
    body = f"self.n = getattr(self, 'n', 0) + 1\nif self.n == 2: return 'nonsense'\n{RANDOM}"
    results = []
    for bot in (sdk_bot(body), batch_bot(body)):
        spec, host = set_up(tmp_path, bot, take_turns(1), sample_path("random"), boards=3)
        spec = replace(spec, game=Settings(game, rules={"rounds": 5}).game_spec(), opening=1)
        results.append(play_match(spec, host))
    single, batched = results
    assert single.games == batched.games
    assert [(fault.board, fault.move, fault.side_by_side) for fault in batched.faults] == [
        (fault.board, fault.move, 3) for fault in single.faults
    ]
    assert kinds(batched) == ["illegal"] * 3


@pytest.mark.parametrize(
    ("spoil", "stdio", "boards", "kind"),
    [
        ("answers[1]['action'] = 7", False, [1], "illegal"),
        ("answers[1] = None", False, [1], "protocol"),
        ("answers[1]['id'] += 1", False, [1], "protocol"),
        ("answers[1]['action'] = {1: 2}", False, [1], "protocol"),
        ("answers[1]['more'] = 'x' * 70_000", False, [1], "protocol"),
        ("answers[1]['more'] = 'x' * 70_000", True, [1], "protocol"),
        ("answers[1]['more'] = json.loads('[' * 17 + ']' * 17)", True, [1], "protocol"),
        ("[answer.update(more='x' * 60_000) for answer in answers]", False, [], ""),
        ("[answer.update(more='x' * 60_000) for answer in answers]", True, [], ""),
        ("answers.pop()", False, [0, 1, 2], "protocol"),
    ],
)
def test_a_bad_answer_is_a_strike_in_its_own_game_only(tmp_path, spoil, stdio, boards, kind):
    result = play(tmp_path, raw(tmp_path, spoil, stdio), moves=2, boards=3)
    assert [(fault.board, fault.kind, fault.forfeit) for fault in result.faults] == [
        (board, kind, False) for board in boards
    ]
    assert [played.payoffs[0] for played in result.games] == [
        1 if board in boards else 2 for board in range(3)
    ]


def test_the_third_strike_in_one_game_forfeits_all_of_them(tmp_path):
    result = play(tmp_path, batch_bot("1 / 0"), boards=2)
    assert [(fault.board, fault.forfeit) for fault in result.faults] == [
        *[(0, False), (1, False)] * 2,
        (0, True),
    ]
    assert len(result.games) == 2


def test_games_in_play_are_bounded_and_the_batches_can_be_worked_out_again(tmp_path, monkeypatch):
    monkeypatch.setattr(match, "MOST_SIDE_BY_SIDE", 3)
    spoil = "first = batch['messages'][0]['board'] < 3; answers[-1]['action'] = 1 if first else 7"
    spec, host = set_up(tmp_path, raw(tmp_path, spoil), take_turns(2), boards=8)
    spec = replace(spec, boards=tuple(Board(Chance(n), (n % 2, 1 - n % 2)) for n in range(8)))
    result = play_match(spec, host)
    heard = [json.loads(line) for line in output(result).splitlines()]
    starts = [batch["messages"] for batch in heard if batch["messages"][0]["type"] == "start"]
    assert [[start["board"] for start in group] for group in starts] == [
        [0, 1, 2],
        [3, 4, 5],
        [6, 7],
    ]
    [fault] = result.faults
    leg = [(Chance(played.board), played) for played in result.games]
    again = [question.message for question in questions(spec.game.load(), leg, spec.limits, fault)]
    assert again == heard[: len(again)]
    assert (again[-1]["messages"][-1]["id"], fault.board // 3) == (fault.message, 1)


@pytest.mark.parametrize(("share", "faults"), [(0.5, []), (1.5, ["timeout"])])
def test_a_batch_has_the_sum_of_its_moves_times_and_no_more(tmp_path, share, faults):
    body = f"end = time.process_time() + {share} * 0.05\nwhile time.process_time() < end: pass"
    bot = batch_bot(body, "import time")
    result = play(tmp_path, bot, moves=1, boards=6, move_time=0.05, bank=0)
    assert kinds(result) == faults
    assert all("the 6 moves of a batch within 300" in fault.detail for fault in result.faults)


def test_the_hook_gets_a_whole_batch_and_serves_single_moves_too(tmp_path):
    bot = """from protocol import Bot, run
class Mine(Bot):
    @classmethod
    def act_batch(cls, bots, turns):
        print(len(set(bots)), end=" ")
        return [1] * (len(turns) - (turns[0].view["left"] == 2))
run(Mine, batch=True)"""
    for rival, sizes in ((None, "3 3"), (sdk_bot("pass"), "1 1")):
        result = play(tmp_path, bot, rival, moves=2, boards=3)
        assert output(result).startswith(sizes)
        assert [played.payoffs[0] for played in result.games] == [1, 1, 1]
        assert kinds(result) == ["error"] * 3
        assert "act_batch() must return" in result.faults[0].detail


def test_debug_reproduces_a_fault_of_a_batched_leg(arena):
    arena.for_two()
    body = "if turn.view['left'] < 3 and self is started[1]: return 'bad'"
    counts = "started = []\nBot.start = lambda self, _: started.append(self)"
    arena.write("ada.py", batch_bot(body, counts))
    arena.write("single.py", sdk_bot("if turn.view['left'] < 3: return 'bad'"))
    arena.write("fixed.py", batch_bot("pass"))
    arena.enter("ada.py", "sample:passive")
    arena.league.run(matches=1, boards=3)
    again = arena.league.debug("1.1")
    assert (again.kind, again.fault.board) == ("illegal", 2)
    arena.read("feedback", "--out", arena.folder / "out")
    file = str(arena.folder / "out/ada/1.1.fault")
    outcomes = [arena.league.debug(file, bot).kind for bot in ("ada.py", "single.py", "fixed.py")]
    assert outcomes == ["illegal", "illegal", None]


@pytest.mark.parametrize(("make", "games"), [(sdk_bot, 1), (batch_bot, 3)])
def test_quitting_keeps_no_game_that_was_begun_out_of_the_tallies(tmp_path, make, games):
    bot = make("pass", "import os\nBot.end = lambda *_: os._exit(0)")
    game = take_turns(1) + "    def tally(self, state): return [{'games': 1}] * 2\n"
    result = play_match(*set_up(tmp_path, bot, game, boards=3, legs=2))
    assert kinds(result) == ["crash"]
    assert result.tallies == ({"games": games}, {"games": 6})
