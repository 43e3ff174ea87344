"""Makes the file with which a bot can be stopped at a stored move, as it can at a fault."""

from collections.abc import Collection

from arena.api.reading.decisions import decisions_of
from arena.api.reading.fault_file import FaultFile, nearest_moves
from arena.api.reading.game_faults import GameFaults
from arena.api.reading.replay_interface import Replay
from arena.api.reading.replays import load_game
from arena.errors import InputError
from arena.model.gateway import Call
from arena.model.match import Played
from arena.referee.game import roles_of
from arena.referee.programs.questions import line_questions
from arena.referee.questions import questions_for_seat
from arena.scheduling.plan import number_house_bots


def seat_of_move(replay: Replay, move: int, preferred: Collection[int]) -> int:
    """The seat that chose that move. Of several, the one that is `preferred`, or InputError."""
    decisions = [decision for _, decision in decisions_of(replay, range(len(replay.names)))]
    seats = [one.seat for one in replay.asked if one.number == move]
    if not seats:
        moves = [one.move for one in decisions if not preferred or one.seat in preferred]
        raise InputError(
            f"No bot chose move {move}: it was forced, or in the opening, or is not in the game."
            f" {nearest_moves(move, moves)}"
        )
    still_playing = [one.seat for one in decisions if one.move == move]
    seats = [seat for seat in seats if seat in preferred] or still_playing or seats[:1]
    if len(seats) > 1:
        choices = " or ".join(f"--seat {seat} ({replay.names[seat]})" for seat in seats)
        raise InputError(f"Several seats made move {move} at once. Add {choices}.")
    return seats[0]


def file_up_to(replay: Replay, seat: int, move: int) -> FaultFile:
    """What the seat was sent, up to that move. Raises InputError if it was not asked for it."""
    moves = [decision.move for _, decision in decisions_of(replay, [seat])]
    had_turn = any((one.seat, one.number) == (seat, move) for one in replay.asked)
    if had_turn and move not in moves:
        raise InputError(
            f"{replay.names[seat]} was not asked for move {move}, since it had forfeited"
            f" {_when_forfeited(replay, seat)}. {nearest_moves(move, moves)}"
        )
    return move_file(replay, seat).up_to(move)


def _when_forfeited(replay: Replay, seat: int) -> str:
    """Such as "at move 4 (fault 1.2)"."""
    for fault in GameFaults(replay).faults:
        if fault.forfeit and fault.bot == replay.names[seat]:
            for asked in replay.asked:
                if asked.step.move == fault.move:
                    return f"at move {asked.number} (fault {fault.id})"
    return "before its first move of this game"


def move_file(replay: Replay, seat: int, earlier_games: bool = True) -> FaultFile:
    """What the seat was sent, up to its last decision. `up_to` cuts that short at another.

    With `earlier_games`, it begins with those that the same process had played in that leg.
    Raises InputError if the seat never had a choice.
    """
    stored, line, played = replay.stored, replay.line, replay.played
    plan = stored.plan
    decisions = [decision for _, decision in decisions_of(replay, [seat])]
    if not decisions:
        raise InputError(f"Seat {seat} had no choice to make in that game.")
    turns = [one.number for one in replay.asked if one.seat == seat]
    game = load_game(stored)
    params = plan.entrant(line.table[played.positions[seat]]).params
    limits = plan.limits_of(line.match)
    models = stored.calls.models()
    # Recorded calls go by the ids of their messages, which count from the process's first game.
    games = _games_of_process(replay, seat) if earlier_games or models else [played]
    if plan.game.program:
        script = line_questions(played, seat, last=None)
        ids = [question.message["id"] for question in script if question.message["lines"]]
    else:
        boards = [(plan.chance_in(line.match, one), one) for one in games]
        script = questions_for_seat(game, boards, limits, seat, params)
        messages = [question.message for question in script]
        ids = [message["id"] for message in messages if message["type"] == "act"][-len(turns) :]
    id_of_move = dict(zip(turns, ids, strict=False))
    whole = FaultFile(
        fault=None,
        limits=limits,
        answer_bytes=game.answer_bytes,
        script=script,
        failed_on=0,
        line_bot_params=params if plan.game.program else None,
        models=models,
        description=game.description,
        calls=_calls(replay, seat, first_board=games[0].board),
        decisions={id_of_move[decision.move]: decision for decision in decisions},
    )
    return whole.up_to(decisions[-1].move)


def _games_of_process(replay: Replay, seat: int) -> list[Played]:
    """The games that the seat's process played, up to this one."""
    played = replay.played
    if replay.stored.plan.game.program:  # A line bot is started for each game.
        return [played]
    games = []
    for other in replay.stored.games(replay.line.match):
        if other.leg == played.leg and other.board < played.board:
            games.append(other)
            if played.positions[seat] in (other.positions[out] for out in other.forfeited):
                games.clear()  # A new process took over.
    return [*games, played]


def _calls(replay: Replay, seat: int, first_board: int) -> tuple[Call, ...]:
    """The calls to models of the process that was started for that board."""
    line, played = replay.line, replay.played
    role = roles_of(played.positions)[seat]
    entrant = number_house_bots(line.table)[role.position]
    return tuple(
        call
        for process in replay.stored.calls.read(entrant, line.match, played.leg)
        if (process.position, process.partner, process.first_board) == (*role, first_board)
        for call in process.calls
    )
