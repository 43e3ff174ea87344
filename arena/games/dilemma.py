"""The iterated prisoner's dilemma. It is also the example of a game with simultaneous moves."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.games import Action, Chance, Game, Option, SimultaneousState, State
from arena.games.drawing import BLUE, MUTED, ORANGE, RULE, box, label, picture, shortened

POINTS = {"CC": (3, 3), "CD": (0, 5), "DC": (5, 0), "DD": (1, 1)}
OPPOSITE = {"C": "D", "D": "C"}
MAX_TIMES_THE_MEAN = 20  # A game of unknown length is cut off at this many times its mean.
ROUNDS_IN_A_LINE = 50
ROUNDS_DRAWN_IN_A_LINE = 20
LINES_DRAWN = 5
COLOURS = {"C": BLUE, "D": ORANGE}


class DilemmaState(SimultaneousState):
    def __init__(self, rounds: int, noise: float, chance: Chance) -> None:
        self.rounds = rounds
        self.noise = noise
        self.chance = chance
        self.moves = ["", ""]
        self.scores = [0, 0]
        self.past: list[dict[str, Any]] = []

    def current_players(self) -> Sequence[int]:
        return (0, 1)

    def legal_actions_for(self, seat: int) -> Sequence[str]:
        return ("C", "D")

    def apply_together(self, actions: Mapping[int, Action]) -> None:
        moves = [actions[0], actions[1]]
        for seat in (0, 1):
            if self.noise and self.chance.random() < self.noise:
                moves[seat] = OPPOSITE[moves[seat]]
        for seat, points in enumerate(POINTS["".join(moves)]):
            self.moves[seat] += moves[seat]
            self.scores[seat] += points
        self.past.append({"type": "round", "moves": moves})

    def is_terminal(self) -> bool:
        return len(self.past) == self.rounds

    def view(self, seat: int) -> Mapping[str, Any]:
        mine, theirs = self.moves[seat], self.moves[1 - seat]
        return {"seat": seat, "mine": mine, "theirs": theirs, "scores": self.scores}

    def events(self) -> Sequence[Mapping[str, Any]]:
        return self.past

    def payoffs(self) -> Sequence[int]:
        return self.scores

    def record(self) -> list[str]:
        return self.moves

    def position(self) -> str:
        return f"round {len(self.past) + 1}"

    def show_position(self, names: Sequence[str]) -> str:
        played = len(self.past)
        first_shown = max(1, played - ROUNDS_IN_A_LINE + 1)
        lines = [f"Rounds {first_shown} to {played}" if played else "No rounds yet"]
        width = max(map(len, names))
        for name, score, moves in zip(names, self.scores, self.moves, strict=True):
            lines.append(f"{name:<{width}} {score:>5}  {moves[-ROUNDS_IN_A_LINE:]}")
        return "\n".join(lines)

    def draw(self, names: Sequence[str]) -> str:
        """Draw the latest rounds in lines of squares, with seat 0's moves above seat 1's."""
        shapes = []
        for seat, name in enumerate(names):
            y = 28 + 26 * seat
            shapes.append(label(20, y, ("above", "below")[seat], size=13, colour=MUTED))
            shapes.append(label(72, y, shortened(name, 22)))
            shapes.append(label(380, y, self.scores[seat], anchor="end"))
        played = len(self.past)
        rounds_in_all = LINES_DRAWN * ROUNDS_DRAWN_IN_A_LINE
        first = max(0, played - 1) // rounds_in_all * rounds_in_all
        for index in range(min(rounds_in_all, self.rounds - first)):
            line, column = divmod(index, ROUNDS_DRAWN_IN_A_LINE)
            for seat, moves in enumerate(self.moves):
                colour = COLOURS[moves[first + index]] if first + index < played else RULE
                shapes.append(box(20 + 18 * column, 72 + 44 * line + 18 * seat, 16, 16, colour))
        shapes += [
            box(20, 298, 12, 12, COLOURS["C"]),
            label(37, 309, "cooperates", size=14),
            box(130, 298, 12, 12, COLOURS["D"]),
            label(147, 309, "defects", size=14),
            label(380, 309, f"Round {played}", size=14, colour=MUTED, anchor="end"),
        ]
        return picture(400, 324, shapes)


class Dilemma(Game):
    name = "dilemma"
    summary = "The iterated prisoner's dilemma"
    description = """\
Each round, both players at once cooperate ("C") or defect ("D"). Two who cooperate score 3 each,
and two who defect 1 each. Otherwise the defector scores 5 and the other 0. The payoff is the total.

An action is "C", the default, or "D". The view has:
  seat          0 or 1
  mine, theirs  each player's moves so far, after any noise, as text such as "CCD"
  scores        the points so far, by seat
Each round is also an event, {type: "round", moves}, with the moves by seat."""
    unit = "round"
    options = (
        Option("rounds", 200, "rounds in a game", minimum=1, maximum=2000),
        Option("noise", 0.0, "the chance that a move is reversed", minimum=0, maximum=0.5),
        Option("unknown_length", False, "after each round, end with a chance of 1 in `rounds`"),
    )

    def new_state(self, chance: Chance) -> DilemmaState:
        rounds = mean = self.units()
        if self.rules["unknown_length"]:
            ending = chance.fork("length")
            rounds = 1
            while rounds < MAX_TIMES_THE_MEAN * mean and ending.below(mean) != 0:
                rounds += 1
        return DilemmaState(rounds, self.rules["noise"], chance.fork("noise"))

    def units(self) -> int:
        return int(self.rules["rounds"])

    def lowest_payoff(self) -> int:
        return 0

    def tally(self, state: State) -> Sequence[Mapping[str, float]]:
        return [{"rounds": len(moves), "C": moves.count("C")} for moves in state.record()]

    def figures(self, totals: Mapping[str, float]) -> Mapping[str, float | None]:
        rounds = totals.get("rounds", 0)
        return {"rounds": rounds, "cooperates, %": 100 * totals["C"] / rounds if rounds else None}

    def show_event(self, event: Mapping[str, Any], names: Sequence[str]) -> str:
        by_name = zip(names, event["moves"], strict=True)
        return ", ".join(f"{name} {move}" for name, move in by_name)

    def show_game(self, state: State, names: Sequence[str]) -> str:
        moves = state.record()
        width = max(map(len, names))
        lines = []
        for first in range(0, len(moves[0]), ROUNDS_IN_A_LINE):
            lines.append(f"From round {first + 1}")
            for name, own in zip(names, moves, strict=True):
                lines.append(f"  {name:<{width}}  {own[first : first + ROUNDS_IN_A_LINE]}")
        return "\n".join(lines)
