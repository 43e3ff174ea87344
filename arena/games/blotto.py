"""Colonel Blotto. It is also the example of a game with open actions."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from operator import gt
from typing import Any

from arena.games import Action, Chance, Game, OpenActions, Option, SimultaneousState
from arena.games.drawing import BLUE, MUTED, ORANGE, RULE, box, label, picture, shortened

COLOURS = (BLUE, ORANGE)
MOST_FIELDS_DRAWN = 50


class BlottoState(SimultaneousState):
    def __init__(self, troops: int, fields: int, rounds: int) -> None:
        self.troops = troops
        self.fields = fields
        self.rounds = rounds
        self.scores = [0, 0]
        self.past: list[dict[str, Any]] = []

    def current_players(self) -> Sequence[int]:
        return (0, 1)

    def legal_actions_for(self, seat: int) -> OpenActions:
        share, spare = divmod(self.troops, self.fields)
        even = [share + 1 if field < spare else share for field in range(self.fields)]
        return OpenActions(default=even, draw=self.random_split, why_illegal=self.why_illegal)

    def random_split(self, chance: Chance) -> list[int]:
        """Draw a split of the troops, each split as likely as any other.

        Picture a row of slots, each with a troop or a divider. The dividers get random slots, and
        the troops between two dividers go to one field.
        """
        slots = self.troops + self.fields - 1
        dividers: set[int] = set()
        while len(dividers) < self.fields - 1:
            dividers.add(chance.below(slots))
        return [right - left - 1 for left, right in pairwise([-1, *sorted(dividers), slots])]

    def why_illegal(self, action: Action) -> str:
        if not isinstance(action, list) or len(action) != self.fields:
            return f"An action is a list of {self.fields} numbers, one for each field."
        if any(type(troops) is not int or troops < 0 for troops in action):
            return "The troops on a field are a whole number, and not negative."
        if sum(action) != self.troops:
            return f"The troops must add up to {self.troops}, not {sum(action)}."
        return ""

    def apply_together(self, actions: Mapping[int, Action]) -> None:
        splits = [actions[0], actions[1]]
        lead = 0  # How many more fields seat 0 takes than seat 1.
        for first, second in zip(*splits, strict=True):
            if first > second:
                lead += 1
            elif first < second:
                lead -= 1
        winner = None
        if lead != 0:
            winner = 0 if lead > 0 else 1
            self.scores[winner] += 1
            self.scores[1 - winner] -= 1
        self.past.append({"type": "round", "splits": splits, "winner": winner})

    def is_terminal(self) -> bool:
        return len(self.past) == self.rounds

    def view(self, seat: int) -> Mapping[str, Any]:
        return {
            "seat": seat,
            "round": len(self.past),
            "troops": self.troops,
            "fields": self.fields,
            "theirs": self.past[-1]["splits"][1 - seat] if self.past else None,
            "scores": self.scores,
        }

    def events(self) -> Sequence[Mapping[str, Any]]:
        return self.past

    def payoffs(self) -> Sequence[int]:
        return self.scores

    def position(self) -> str:
        return f"round {len(self.past) + 1}"

    def show_position(self, names: Sequence[str]) -> str:
        by_name = zip(names, self.scores, strict=True)
        scores = ", ".join(f"{name} {score:+}" for name, score in by_name)
        last = f"{show_round(self.past[-1], names)}\n" if self.past else ""
        return f"{last}After {len(self.past)} of {self.rounds} rounds: {scores}"

    def draw(self, names: Sequence[str]) -> str | None:
        """Draw the last round. Seat 0's troops rise from each field, and seat 1's hang below it."""
        if self.fields > MOST_FIELDS_DRAWN:
            return None
        shapes = [box(20, 159, 360, 2, MUTED)]
        for seat, y in enumerate((28, 304)):
            shapes.append(label(20, y, shortened(names[seat], 22), colour=COLOURS[seat]))
            shapes.append(label(380, y, f"{self.scores[seat]:+}", anchor="end"))
        caption = f"Round {len(self.past)} of {self.rounds}"
        if self.past:
            splits = self.past[-1]["splits"]
            shapes += draw_troops(splits)
            taken = [sum(map(gt, splits[seat], splits[1 - seat])) for seat in (0, 1)]
            caption += f". Fields taken: {taken[0]} to {taken[1]}"
        shapes.append(label(200, 330, caption, size=14, colour=MUTED, anchor="middle"))
        return picture(400, 344, shapes)


def draw_troops(splits: Sequence[Sequence[int]]) -> list[str]:
    """Return a bar for each seat's troops on each field, in the seat's colour if they took it."""
    width = 360 / len(splits[0])
    most = max(map(max, splits))
    digit_size = min(14, 1.5 * width / len(str(most)))
    shapes = []
    for seat, split in enumerate(splits):
        for field, troops in enumerate(split):
            x, height = 20 + field * width, 100 * troops / most
            top, number_at = (158 - height, 153 - height) if seat == 0 else (162, 177 + height)
            colour = COLOURS[seat] if troops > splits[1 - seat][field] else RULE
            shapes.append(box(x + 0.1 * width, top, 0.8 * width, height, colour))
            shapes.append(label(x + width / 2, number_at, troops, digit_size, anchor="middle"))
    return shapes


def show_round(event: Mapping[str, Any], names: Sequence[str]) -> str:
    """Return both splits as text, one above the other, with a star on each field taken."""
    splits = event["splits"]
    width = max(map(len, names))
    digits = len(str(sum(splits[0])))
    lines = []
    for seat, name in enumerate(names):
        fields = zip(splits[seat], splits[1 - seat], strict=True)
        row = " ".join(f"{own:>{digits}}{'*' if own > other else ' '}" for own, other in fields)
        lines.append(f"{name:<{width}}  {row}{'  wins' if seat == event['winner'] else ''}")
    return "\n".join(lines)


class Blotto(Game):
    name = "blotto"
    summary = "Colonel Blotto: split your troops among the fields"
    description = """\
Each round, both players at once split their troops among the fields. A field goes to whoever sent
more. Whoever takes more fields scores 1, and the other -1. The payoff is the total.

An action is a list of `fields` whole numbers, none negative, that add up to `troops`. `legal` holds
only the default, an even split, and a few examples. The view has:
  seat, round     both counted from 0
  troops, fields  as in the rules
  theirs          the opponent's last split, or null in the first round
  scores          the points so far, by seat
Each round is also an event, {type: "round", splits, winner}. `winner` is null for a tie."""
    unit = "round"
    options = (
        Option("troops", 100, "troops to split in each round", minimum=1, maximum=1_000_000),
        Option("fields", 10, "fields to fight over", minimum=2, maximum=1000),
        Option("rounds", 20, "rounds in a game", minimum=1, maximum=1000),
    )

    def new_state(self, chance: Chance) -> BlottoState:
        return BlottoState(**self.rules)

    def units(self) -> int:
        return int(self.rules["rounds"])

    def lowest_payoff(self) -> int:
        return -self.units()

    def show_event(self, event: Mapping[str, Any], names: Sequence[str]) -> str:
        return show_round(event, names)

    def read_action(self, typed: str) -> str:
        numbers = typed.strip("[]() ").replace(",", " ").split()
        return f"[{', '.join(numbers)}]"
