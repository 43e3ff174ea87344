"""One stored board in all its rotations, as the report and the server publish it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from arena.api.reading.replays import Replay, load_game
from arena.errors import InputError
from arena.games import Game
from arena.model.faults import FaultRecord
from arena.model.match import Played, Scoreline
from arena.model.rows import Fault
from arena.reports.html import viewers
from arena.reports.html.content import BoardId, BoardReplay, Rotation
from arena.store.tournament import StoredTournament
from arena.text import printable

_MAX_PLACE = 60


def public_fault(fault: Fault, anonymous: bool) -> Fault:
    """The detail quotes the bot's source and output, and an answer could name its author."""
    answer = "" if anonymous else fault.answer
    return replace(fault, detail="", answer=answer, place=printable(fault.place)[:_MAX_PLACE])


def board_replay(
    stored: StoredTournament, board: BoardId, anonymous: bool, game: Game | None = None
) -> BoardReplay:
    """Raises InputError if there is no such board, and ArenaError if the game has changed."""
    plan, match = stored.plan, board.match - 1
    stored_games = stored.games(match) if 0 <= match < 2**62 else []
    games = [played for played in stored_games if played.board + 1 == board.board]
    if not games:
        raise InputError(f"Board {board.board} of match {board.match} has not been played.")
    game, viewer = game or load_game(stored), viewers.viewer_for(plan.game)
    [line] = stored.scorelines(match, 1)
    kept = stored.faults.read(plan, match=match)
    faults = [public_fault(fault, anonymous) for fault, _ in kept]
    forfeits = {record.position: record for _, record in kept if record.forfeit}
    rotations = [_rotation(stored, game, viewer, line, it, faults, forfeits) for it in games]
    kinds = sorted({fault.kind for rotation in rotations for fault in rotation.faults})
    return BoardReplay(board, viewer, viewers.pack(rotations), plan.names(line.table), kinds)


def _was_absent(forfeit: FaultRecord, played: Played) -> bool:
    """Whether the bot had forfeited before that game began. Games side by side begin together."""
    if played.leg != forfeit.leg:
        return played.leg > forfeit.leg
    size = forfeit.side_by_side
    # Message 1 is the `start` of the leg's first game.
    return forfeit.message <= 1 or played.board // size > forfeit.board // size


def _was_cut_short(forfeit: FaultRecord, played: Played) -> bool:
    """Whether the forfeit came in another game that was in play beside this one."""
    size = forfeit.side_by_side
    beside = played.leg == forfeit.leg and played.board // size == forfeit.board // size
    return beside and played.board != forfeit.board and not _was_absent(forfeit, played)


def _rotation(
    stored: StoredTournament,
    game: Game,
    viewer: str,
    line: Scoreline,
    played: Played,
    faults: Sequence[Fault],
    forfeits: Mapping[int, FaultRecord],
) -> Rotation:
    """`faults`, and `forfeits` by position, are those that are kept of the whole match."""
    replay, now = Replay(stored, game, line, played), (played.leg + 1, played.board + 1)
    row = replay.row()
    own = [fault for fault in faults if (fault.leg, fault.board) == now]
    shown = row.record
    if viewer == viewers.TEXT:
        keep = {fault.move for fault in own if fault.move is not None}
        shown = {"first": replay.first_position(), "steps": replay.steps(keep)}
    return Rotation(
        bots=row.bots,
        versions=[stored.plan.entrant(line.table[p]).version for p in played.positions],
        payoffs=played.payoffs,
        absent=[p in forfeits and _was_absent(forfeits[p], played) for p in played.positions],
        forfeit_unplaced=[
            _was_cut_short(forfeits[p], played) if p in forfeits else line.forfeited[p]
            for p in played.positions
        ],
        faults=own,
        opening=row.opening,
        game=shown,
    )
