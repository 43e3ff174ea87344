"""A stored game's decisions: exported, stopped at, and shown with what their bot printed."""

import csv
import json
import re

import pytest

from arena import InputError
from arena.api.folder import LeagueFolder
from arena.api.reading.move_notes import OwnSeat, notes_of
from arena.api.reading.replays import find_game
from tests.conftest import QUICK, make_arena
from tests.programs import write_game
from tests.scripts import batch_bot, sdk_bot

DRAWS = """
from arena.games import Game, State

class Drawn(State):
    def __init__(self, chance): self.deal, self.said = chance.below(10**6) * 100, []
    def current_player(self): return len(self.said) % 2
    def legal_actions(self): return [0] if len(self.said) == 3 else [0, 1, 2]
    def apply(self, action): self.said.append(action)
    def is_terminal(self): return len(self.said) == 8
    def view(self, seat): return {"card": self.deal + len(self.said)}
    def events(self): return [{"type": "said", "what": what} for what in self.said]
    def payoffs(self): return [sum(self.said[0::2]), sum(self.said[1::2])]

class Draws(Game):
    name = "draws"
    def new_state(self, chance): return Drawn(chance)
"""
"""Of its 8 moves, the fourth is forced. No two views are alike, but for a board's two legs."""
TELLS = "print(json.dumps([turn.view, turn.legal, turn.events]))"
COUNTS = "global moves; moves += 1\nreturn moves % 3"
"""What it plays depends on all that its process has been asked before."""


def exported(arena, *arguments):
    return arena.export("--decisions", *arguments)


def notes(arena, decision):
    """The notes of the decision's seat in its game, by the number of actions before each."""
    with LeagueFolder(arena.folder).tournament(None) as stored:
        game = find_game(stored, decision["match"], decision["leg"], decision["board"])
        return {note.after: note for note in notes_of(OwnSeat(stored, *game, decision["seat"]))}


def flags(decision):
    return [f"--{key}={decision[key]}" for key in ("match", "leg", "board", "move")]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """One match, in which ada tells all that she is sent, and errs at move 6. Bob counts."""
    for arena in make_arena(tmp_path_factory.mktemp("league")):
        arena.write("game.py", DRAWS)
        arena.write("arena.toml", QUICK + 'game = "game.py"')
        errs = "\nif turn.view['card'] % 100 == 5: return 'oops'"
        arena.write("ada.py", sdk_bot(TELLS + errs, "import json"))
        arena.write("bob.py", sdk_bot(COUNTS, "moves = 0"))
        arena.enter("ada.py", "bob.py")
        arena.league.run(matches=1, boards=3, opening=1)
        yield arena


def test_the_export_has_exactly_what_the_bot_was_sent(played):
    logs = played.league.results().logs("ada")
    told = [json.loads(line) for log in logs for line in log.output.splitlines()]
    decisions = exported(played, "--bot", "ada")
    assert [[row["view"], row["legal"], row["events"]] for row in decisions] == told
    assert {row["move"] for row in decisions if row["by_default"]} == {6}
    assert {row["action"] for row in decisions} == {0}


def test_the_export_has_every_choice_and_its_payoff(played):
    decisions = exported(played)
    games = played.export()
    assert len(decisions) == 6 * len(games) == 36
    for number, game in enumerate(games):
        rows = decisions[6 * number : 6 * number + 6]
        assert [row["move"] for row in rows] == [2, 3, 5, 6, 7, 8]
        for row in rows:
            assert [row["seat"], row["action"]] == game["record"][row["move"] - 1]
            assert row["bot"] == game["bots"][row["seat"]]
            assert row["payoff"] == game["payoffs"][row["seat"]]
    table = list(
        csv.DictReader(played.read("export", "--decisions", "--format", "csv").splitlines())
    )
    assert [json.loads(row["view"]) for row in table] == [row["view"] for row in decisions]
    assert "needs --decisions" in played("export", "--bot", "ada", status=2).stderr
    assert "ada" in played("export", "--decisions", "--bot", "adda", status=2).stderr


def test_each_move_has_what_was_printed_at_it(played):
    for row in exported(played, "--bot", "ada"):
        note = notes(played, row)[row["move"] - 1]
        assert json.loads(note.text) == [row["view"], row["legal"], row["events"]]
    assert notes(played, exported(played, "--bot", "bob")[0]) == {}


def test_a_bot_is_stopped_at_a_move_after_all_that_its_process_had_been_sent(played):
    decisions = exported(played, "--bot", "bob")
    for row in (decisions[4], decisions[-1]):
        where = {key: row[key] for key in ("match", "leg", "board", "move")}
        again = played.league.debug(**where)
        assert (again.action, again.decision.view) == (row["action"], row["view"])
    assert "That is what was played" in played("debug", *flags(row), "bob").stdout


def test_any_bot_can_be_stopped_there_in_the_debugger(played):
    row = next(row for row in exported(played, "--bot", "bob") if row["action"])
    typed = "p 'card', turn.view['card'] + 1\ncontinue\n"
    shown = played("debug", *flags(row), "ada.py", "--break", typed=typed).stdout
    assert f"('card', {row['view']['card'] + 1})" in shown
    assert f"In the game, bob played {row['action']}." in shown


def test_a_bot_that_fails_on_the_way_to_a_move_is_told_where(played):
    played.write("quits.py", sdk_bot("raise SystemExit"))
    shown = played("debug", "--move", 8, "quits.py").stdout
    assert "That was at move 2, so it never reached move 8." in shown


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"move": 4}, "forced.* Try --move 3 or --move 5"),
        ({"move": 1}, "opening.* Try --move 2"),
        ({"move": 10**30}, "Try --move 8"),
        ({"move": 2, "seat": 0}, "did not choose move 2"),
        ({"move": 2, "seat": -1}, "seats 0 to 1"),
        ({"move": 2, "board": 0}, "boards 1 to 3"),
        ({"move": 2, "match": 9}, "not been played"),
        ({"move": "2"}, "whole number"),
        ({"match": 1}, "needs --move"),
    ],
)
def test_a_move_that_cannot_be_stopped_at_is_refused(played, arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        played.league.debug(**arguments)


def test_feedback_tells_the_worst_losses_and_any_of_their_moves_can_be_stopped_at(played):
    out = played.folder / "out"
    played.league.feedback(out)
    assert "loss-1.txt: match 1" in (out / "ada/feedback.txt").read_text()
    assert not list(out.glob("bob/loss-*"))
    text = (out / "ada/loss-1.txt").read_text()
    moves = text.split("\n\n")[1:]
    assert len(moves) == 3 and "bob" not in text + (out / "ada/loss-1.move").read_text()
    for move in moves:
        view = move.partition("View: ")[2].partition("\n")[0]
        assert f"Printed:\n    [{view}" in move
    command = text.partition("this folder: arena ")[2].partition("\n")[0]
    done = played(*command.replace("YOUR_BOT", "../../ada.py").split(), cwd=out / "ada")
    assert moves[0].rpartition("    ")[2] in done.stdout + done.stderr
    assert "That is what was played" in done.stdout

    content = json.loads((out / "ada/loss-1.move").read_text())
    for damage in ({"decisions": {}}, {"decisions": {"1": {}}}, {"failed_on": 1}):
        broken = played.write("broken.move", json.dumps(content | damage))
        with pytest.raises(InputError, match="not a whole move file"):
            played.league.debug(broken, "ada.py")


def test_a_batchs_output_goes_with_each_of_its_moves(arena):
    arena.write("game.py", DRAWS)
    arena.write("arena.toml", QUICK + 'game = "game.py"')
    arena.write("ada.py", batch_bot("print(turn.view['card'])"))
    arena.write("bob.py", batch_bot("pass"))
    arena.enter("ada.py", "bob.py")
    arena.league.run(matches=1, boards=4)
    titles = set()
    for row in exported(arena, "--bot", "ada"):
        note = notes(arena, row)[row["move"] - 1]
        assert str(row["view"]["card"]) in note.text.split()
        titles.add((note.title, len(note.text.split())))
    assert any(title == f"Printed for a batch with {size} games" for title, size in titles)


def test_partners_that_move_at_once_and_are_restarted_have_their_own_decisions(arena):
    arena.write(
        "game.py",
        """
from arena.games import Game, SimultaneousState
class Rounds(SimultaneousState):
    def __init__(self, chance): self.deal, self.round = chance.below(10**6) * 100, 0
    def current_players(self): return [0, 1, 2, 3]
    def legal_actions_for(self, seat): return [0, 1]
    def apply_together(self, actions): self.round += 1
    def is_terminal(self): return self.round == 3
    def view(self, seat): return {"card": self.deal + 10 * self.round + seat}
    def payoffs(self): return [1, 0, 1, 0]
class Four(Game):
    name, min_players, max_players, sides = "four", 4, 4, ((0, 2), (1, 3))
    def new_state(self, chance): return Rounds(chance)
""",
    )
    arena.write("arena.toml", QUICK + 'game = "game.py"\nforfeit = "game"')
    body = """
print(card := turn.view["card"])
if card % 100 == 2: return "oops"
if card % 100 == 23: raise SystemExit
return 1
"""
    arena.write("ada.py", sdk_bot(body))
    arena.enter("ada.py", "sample:passive")
    arena.league.run(matches=1, boards=2)
    decisions = exported(arena, "--bot", "ada")
    assert len(decisions) == 4 * 3 * 2
    for row in decisions:
        card = row["view"]["card"]
        assert notes(arena, row)[4 * (row["move"] - 1)].text == str(card)
        # The partner in seat 1 had answered when the one in seat 3 crashed.
        assert row["by_default"] == (card % 100 in (2, 23)) == (row["action"] == 0)
    for name in ("ada", "ada@2"):
        with pytest.raises(InputError, match=r"Add --seat \d \(ada\) or --seat \d \(ada\)\."):
            arena.league.debug(name, move=2)
    row = next(row for row in decisions if row["view"]["card"] % 100 == 13)
    done = arena("debug", *flags(row), "--seat", 3)
    assert str(row["view"]["card"]) in done.stdout and "what was played" in done.stdout

    told = arena.read("replay", "--notes", "--leg", 3 - row["leg"], "--board", row["board"])
    assert re.findall(r"^Move (\d), ada: (.*)", told, re.MULTILINE)[:3] == [
        ("1", "1"),
        ("1", "0  (default action, after a fault)"),
        ("2", "1"),
    ]
    arena.league.feedback(arena.folder / "out")
    loss = (arena.folder / "out/passive/loss-1.txt").read_text()
    assert re.findall(r"^Move (\d), seat (\d)", loss, re.MULTILINE) == [
        (move, seat) for move in "123" for seat in "13"
    ]
    assert arena.league.debug("out/passive/loss-1-seat-3.move", "sample:passive").decision.seat == 3


def test_a_game_programs_decisions_are_its_lines(arena):
    script = """
for seat in (0, 1): ask(seat, "ready", lines=0)
said = [ask(seat, f"turn {turn}") for turn in range(3) for seat in (0, 1)]
finish(*(sum(len(lines[0]) for lines in said[seat::2] if lines) for seat in (0, 1)))
"""
    write_game(arena.folder / "words", script)
    arena.write("arena.toml", 'game = "words"\nboards = 2\nstart_time = "60s"')
    head = "import sys\ninput()\nwhile True:\n    line = input()\n"
    arena.write("ada.py", head + "    print('saw', line, file=sys.stderr)\n    print(line[-1])")
    arena.write("bob.py", head + "    print(line)")
    arena.enter("ada.py", "bob.py")
    arena.league.run(matches=1)
    decisions = exported(arena, "--bot", "ada")
    assert [(row["view"], row["action"]) for row in decisions] == 4 * [
        ("ready\nturn 0\n", ["0"]),
        ("turn 1\n", ["1"]),
        ("turn 2\n", ["2"]),
    ]
    for row in decisions:
        assert notes(arena, row)[row["move"] - 1].text == f"saw turn {row['action'][0]}"
        assert (row["payoff"], row["by_default"], row["legal"]) == (-1, False, None)
    shown = arena("debug", *flags(decisions[-2]), "ada").stdout
    assert "ada played '1' in" in shown and "That is what was played" in shown
    arena.league.feedback(arena.folder / "out")
    assert "Printed:\n    saw turn 2" in (arena.folder / "out/ada/loss-1.txt").read_text()
    assert arena.league.debug("out/ada/loss-1.move", "bob").action == ["turn 2"]


@pytest.mark.parametrize(
    ("game", "needs"),
    [
        ("blotto", "arena"),
        ("kaggle:connectx", "kaggle_environments"),
        ("openspiel:kuhn_poker", "pyspiel"),
    ],
)
def test_other_kinds_of_game_export_what_was_sent_and_answered(arena, game, needs):
    pytest.importorskip(needs)
    arena.write("arena.toml", QUICK + f'game = "{game}"')
    body = "print(json.dumps([turn.view, turn.legal, turn.open, turn.legal[-1]]))"
    arena.write("ada.py", sdk_bot(body + "\nreturn turn.legal[-1]", "import json"))
    arena.enter("ada.py", "sample:random")
    results = arena.league.run(matches=1)
    told = [json.loads(line) for log in results.logs("ada") for line in log.output.splitlines()]
    assert told == [[row.view, row.legal, row.open, row.action] for row in results.decisions("ada")]
    assert told
