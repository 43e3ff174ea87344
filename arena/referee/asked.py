"""Works out again, from one stored game, what each seat was sent and what it chose."""

from collections.abc import Sequence

from arena.games import Chance, Game
from arena.games.stepper import DEFAULT, Choice, Stepper
from arena.model.match import Played
from arena.model.steps import Asked, Step
from arena.referee.rerun import rerun
from arena.referee.seat import Seat
from protocol.codec import as_sent


def asked_in(game: Game, board: Chance, played: Played) -> list[Asked]:
    """Each turn at which a seat had a choice, after the opening. It raises as `rerun` does."""
    asked: list[Asked] = []
    seats: list[Seat] = []
    number = 0

    def before_step(stepper: Stepper, choices: Sequence[Choice]) -> None:
        nonlocal number
        number += 1
        if not choices or len(stepper.choices) < played.opening:
            return
        if not seats:
            seats.extend(Seat(stepper, seat) for seat in range(game.players))
        chosen = dict(zip(stepper.asked, choices, strict=True))
        step = Step(
            move=stepper.moves,
            seats=tuple(map(int, stepper.legal)),
            actions=(),
            opening=False,
            position="",
            defaults=tuple(seat for seat, choice in chosen.items() if choice == DEFAULT),
        )
        actions = stepper.actions(choices)
        for seat in chosen:
            message = seats[seat].act_message(message_id=0, move_ms=0, bank_ms=0)
            sent, action = as_sent([message, actions[seat]])
            asked.append(
                Asked(
                    number=number,
                    step=step,
                    seat=int(seat),
                    view=sent["view"],
                    events=sent["events"],
                    legal=sent["legal"],
                    open="open" in sent,
                    action=action,
                )
            )

    rerun(game, board, played, before=before_step)
    return asked
