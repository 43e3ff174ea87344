"""Tells a stored game as text, for `arena replay`."""

from collections import defaultdict
from collections.abc import Iterator
from textwrap import indent

from arena.api.reading.game_faults import Chooser, GameFaults
from arena.api.reading.game_result import result_text
from arena.api.reading.move_notes import OwnSeat, notes_of
from arena.api.reading.replay_interface import Replay
from arena.model.faults import FaultKind
from arena.model.rows import Fault
from arena.model.steps import Step
from arena.reports.faults import deed
from arena.text import printable

_DEFAULTS = {Chooser.FAULT, Chooser.FORFEIT}
_MARKS = {
    Chooser.BOT: "",
    Chooser.OPENING: "  (opening)",
    Chooser.FAULT: "  (default action, after a fault)",
    Chooser.FORFEIT: "  (default action, after a forfeit)",
    Chooser.UNKNOWN: "  (perhaps a default action)",
}


def replay_text(replay: Replay, positions: bool = False, notes: bool = False) -> str:
    """The whole game as text: who sat where, what went wrong, what was played, and the result.

    With `positions`, the game is shown as it stood after each step. With `notes`, each move is told
    again with its bot's notes, which are private to that bot's author.
    """
    teller = _Teller(replay)
    parts = [
        teller.heading(),
        "\n".join(teller.incidents()),
        "\n".join(teller.positions()) if positions else teller.moves(),
        "\n".join(teller.notes()) if notes else "",
        result_text(replay),
    ]
    return printable("\n\n".join(filter(None, parts)))


class _Teller:
    """Makes the parts of one game's text."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._names = replay.names
        self._steps = replay.outline
        self._faults = GameFaults(replay)

    def heading(self) -> str:
        replay, played = self._replay, self._replay.played
        lines = [
            f"Match {replay.line.match + 1}, leg {played.leg + 1}, board {played.board + 1}",
            "Seats: " + ", ".join(f"{seat} {name}" for seat, name in enumerate(self._names)),
        ]
        if drawn := [
            f"{self._names[seat]}: {action}"
            for _, step, seat, action in self._actions()
            if step.opening
        ]:
            lines.append(f"Opening, played at random and not by the bots: {', '.join(drawn)}")
        if replay.moves_belong_to_step_before:
            lines.append("Move 1 leads from step 0 to step 1. Give `arena debug --move` the move.")
        return "\n".join(lines)

    def notes(self) -> Iterator[str]:
        """Each move that has notes, followed by them."""
        replay = self._replay
        by_move = defaultdict(list)
        for seat in range(len(self._names)):
            for note in notes_of(OwnSeat(replay.stored, replay.line, replay.played, seat)):
                by_move[note.after, seat].append(note)
        if not by_move:
            yield "No notes are kept for this game's moves."
        for number, step, seat, action in self._actions():
            if notes := by_move.get((step.move, seat)):
                mark = _MARKS[self._faults.chooser(step, seat)]
                yield f"Move {number}, {self._names[seat]}: {action}{mark}"
                yield from (f"  {note.title}:\n{indent(note.text, '    ')}" for note in notes)

    def incidents(self) -> Iterator[str]:
        """A line for each forfeit from elsewhere, each fault, and each seat that dropped out."""
        faults = self._faults
        fate = "Default actions fill its seat."
        if not self._replay.has_default_actions:
            fate = "It takes no part."
        for name, seat in {name: seat for seat, name in enumerate(self._names)}.items():
            if faults.absent[seat]:
                yield f"{name} had forfeited before this game began. {fate}"
            elif faults.forfeit_unplaced[seat]:
                yield f"{name} forfeited, at a point of this game that is not known."
        yield from map(self._fault_line, faults.faults)
        for number, step in enumerate(self._steps, 1):
            cause = f", after move {number}" if self._replay.moves_belong_to_step_before else ""
            for seat in step.dropped_out:
                yield f"{self._names[seat]} is out of the game at step {number}{cause}."

    def moves(self) -> str:
        """The game's own account of itself, or else a list of its actions."""
        labels = [self._label(seat) for seat in range(len(self._names))]
        if text := self._replay.own_text(labels):
            starred = dict.fromkeys(
                name for name, label in zip(self._names, labels, strict=True) if label == f"{name}*"
            )
            notes = [
                f"* Some of {name}'s moves are, or may be, default actions. --positions marks each."
                for name in starred
            ]
            return "\n".join([*notes, text])
        lines = []
        for number, step in enumerate(self._steps, 1):
            for seat, action in zip(step.seats, step.actions, strict=True):
                mark = _MARKS[self._faults.chooser(step, seat)]
                lines.append(f"{number:>3}. {self._names[seat]}: {action}{mark}")
            lines += [f"     {remark}" for remark in step.remarks.splitlines()]
        return "\n".join(lines)

    def positions(self) -> Iterator[str]:
        """The lines that show each position, with the moves that lead from one to the next."""
        steps: list[Step] = []
        self._replay.walk(take=steps.append, wants=lambda move, is_last: True)
        yield from ("Step 0", self._replay.first_step().position)
        for number, step in enumerate(steps, 1):
            yield ""
            for seat, action in zip(step.seats, step.actions, strict=True):
                yield self._action_line(step, seat, action)
            yield from (f"{self._names[seat]} is out of the game." for seat in step.dropped_out)
            yield from ("", f"Step {number}", step.position)
            if step.remarks:
                yield step.remarks

    def _actions(self) -> Iterator[tuple[int, Step, int, str]]:
        """Each action, after its step's number, its step and its seat."""
        for number, step in enumerate(self._steps, 1):
            for seat, action in zip(step.seats, step.actions, strict=True):
                yield number, step, seat, action

    def _label(self, seat: int) -> str:
        """The seat's name for the game's own account, which cannot mark single moves."""
        name = self._names[seat]
        choosers = {self._faults.chooser(step, seat) for step in self._steps if seat in step.seats}
        if choosers and choosers <= _DEFAULTS:
            return f"default for {name}"
        return f"{name}*" if choosers - {Chooser.BOT, Chooser.OPENING} else name

    def _action_line(self, step: Step, seat: int, action: str) -> str:
        name = self._names[seat]
        instead = f"The default, {action}, is played for it."
        chooser = self._faults.chooser(step, seat)
        if chooser is Chooser.FAULT and (fault := self._faults.fault_at(step, seat)):
            return f"{_what_happened(fault)} {instead}"
        if chooser is Chooser.FORFEIT:
            return f"{name} has forfeited. {instead}"
        if chooser is Chooser.OPENING:
            return f"Opening: {action} is played for {name}, not by it."
        if chooser is Chooser.UNKNOWN:
            return f"{action} is played by {name}, or for it by default."
        return f"{name} plays {action}."

    def _fault_line(self, fault: Fault) -> str:
        where = [fault.place] if fault.place else []
        consequence = ""
        if fault.move is not None:
            number = min(sum(step.move < fault.move for step in self._steps) + 1, len(self._steps))
            if self._replay.moves_belong_to_step_before:
                where += [f"step {number - 1}", f"move {number}"]
            else:
                where.append(f"step {number}")
            if fault.kind != FaultKind.INVALID:
                consequence = " The default action is played for it."
        if fault.forfeit:
            consequence = " Default actions fill its seat from there."
        if not self._replay.has_default_actions:
            consequence = ""
        place = ", ".join(dict.fromkeys(where)) or "not at a move"
        return f"Fault {fault.id} ({place}): {_what_happened(fault)}{consequence}"


def _what_happened(fault: Fault) -> str:
    return f"{fault.bot} {deed(fault.kind)}: a {fault.cost}."
