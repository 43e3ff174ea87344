"""The gateway at other kinds of table: a game program's, a partnership's and a person's."""

from tests.conftest import QUICK
from tests.gateway.provider import prompt_of
from tests.gateway.tables import CALLING, caller, use_gateway

PROGRAM = """
import os, sys

def send(name, *lines):
    print(f"[[{name}] {len(lines)}]", *lines, sep="\\n", flush=True)

def receive():
    lines = [input() for _ in range(int(input().split()[1][:-1]))]
    input()  # GET_GAME_INFO
    return lines

receive()
assert not [name for name in os.environ if "KEY" in name or "OPENAI" in name]
scores = [0, 0]
for turn in range(4):
    send("NEXT_PLAYER_INPUT", f"turn {turn}")
    send("NEXT_PLAYER_INFO", turn % 2, 1, 300)
    scores[turn % 2] += receive() == ["1"]
send("SCORES", *(f"{seat} {score}" for seat, score in enumerate(scores)))
"""
GAME_TOML = """
name = "ones"
run = "python3 game.py"
players = [2, 2]
payoff = "score"
house_bot = "house.py"
"""
PARTNERSHIP = """
from arena.games import Game, State

class Round(State):
    def __init__(self): self.moves = []
    def current_player(self): return len(self.moves)
    def legal_actions(self): return [0, 1]
    def apply(self, action): self.moves.append(action)
    def is_terminal(self): return len(self.moves) == 4
    def view(self, seat): return {"seat": seat}
    def payoffs(self): return [sum(self.moves[seat % 2 :: 2]) for seat in range(4)]

class Pairs(Game):
    name = "pairs"
    min_players = max_players = default_players = 4
    sides = ((0, 2), (1, 3))
    def new_state(self, chance): return Round()
"""


def test_a_line_bot_calls_off_its_clock_and_its_game_program_cannot(arena, provider):
    arena.write("ones/game.py", PROGRAM)
    arena.write("ones/game.toml", GAME_TOML)
    arena.write("ones/house.py", "while True:\n    input()\n    print(0, flush=True)")
    arena.write("arena.toml", f'{QUICK}game = "ones"\n{provider.toml()}')
    arena.write("ada.py", f"{CALLING}\nwhile True:\n    print(int(ask(input())), flush=True)")
    arena.enter("ada.py", arena.folder / "ones/house.py")

    def answer(request):
        provider.delay = 0.5 if prompt_of(request) == "turn 2" else 0
        return "pass" if prompt_of(request) == "turn 3" else "1"

    provider.answer = answer
    arena.league.run(matches=1)
    results = arena.league.results()
    [fault] = results.faults()
    assert (fault.kind, fault.move) == ("crash", 3)
    assert results.stats("ada").calls == 4
    assert "invalid literal for int() with base 10: 'pass'" in arena("debug", fault.id).stderr
    assert len(provider.requests) == 4


def test_each_partner_has_its_own_calls(arena, provider):
    use_gateway(arena, provider)
    arena.write("game.py", PARTNERSHIP)
    arena.write("ada.py", caller('return int(ask("word " * (1 + turn.view["seat"])))'))
    arena.enter("ada.py", "sample:passive")
    seats = [seat for seat in arena.league.run(matches=1).seats() if seat.bot == "ada"]
    assert [seat.calls for seat in seats] == [1, 1, 1, 1]
    tokens = [seat.input_tokens for seat in sorted(seats, key=lambda seat: seat.seat)]
    assert tokens == sorted(set(tokens))


def test_a_persons_opponent_and_a_trial_are_counted(arena, provider):
    use_gateway(arena, provider, moves=1)
    bot = arena.write("ada.py", caller())
    assert "ada +1" in arena("play", bot, typed="0\n").stdout
    checkup = arena.league.check(bot)
    assert (checkup.passed, checkup.calls) == (True, 2)
    assert len(provider.requests) == 3
    assert arena.league.tokens_used() == provider.tokens
