"""One stored board in all its rotations, as the report and the server publish it."""

from collections.abc import Sequence

from arena.api.reading.redaction import public_fault
from arena.api.reading.replays import games_of, load_game, open_replay
from arena.errors import InputError
from arena.games import Game
from arena.model.faults import FaultRecord
from arena.model.match import Played, Scoreline
from arena.model.rows import Fault
from arena.reports.html import viewers
from arena.reports.html.content import BoardId, BoardReplay, Rotation
from arena.store.tournament import StoredTournament


def board_replay(
    stored: StoredTournament, board: BoardId, anonymous: bool, game: Game | None = None
) -> BoardReplay:
    """Play a board's games again, and pack them for a replay page.

    Raises InputError if there is no such board, and ArenaError if the game has changed.
    """
    plan = stored.plan
    match = board.match - 1
    games = [played for played in games_of(stored, board.match) if played.board + 1 == board.board]
    if not games:
        raise InputError(f"Board {board.board} of match {board.match} has not been played.")
    game = game or load_game(stored)
    viewer = viewers.viewer_for(plan.game)
    [line] = stored.scorelines(match, 1)
    kept = stored.faults.read(plan, match=match)
    faults = [public_fault(fault, anonymous) for fault, _ in kept]
    forfeits = [record for _, record in kept if record.forfeit]
    rotations = [
        _rotation(stored, game, viewer, line=line, played=played, faults=faults, forfeits=forfeits)
        for played in games
    ]
    return BoardReplay(
        board=board,
        viewer=viewer,
        packed=viewers.pack(rotations),
        bots=plan.names(line.table),
        fault_kinds=sorted({fault.kind for rotation in rotations for fault in rotation.faults}),
        deals=stored.plan.deals,
        forfeit=plan.forfeit,
    )


def _was_absent(forfeit: FaultRecord, played: Played) -> bool:
    """Whether the bot had forfeited before that game began. Games side by side begin together."""
    if played.leg != forfeit.leg:
        return played.leg > forfeit.leg
    if forfeit.message <= 1:  # Message 1 is the `start` of the leg's first game.
        return True
    return played.board // forfeit.side_by_side > forfeit.board // forfeit.side_by_side


def _was_cut_short(forfeit: FaultRecord, played: Played) -> bool:
    """Whether the forfeit came in another game that was in play beside this one."""
    if played.leg != forfeit.leg or played.board == forfeit.board:
        return False
    together = played.board // forfeit.side_by_side == forfeit.board // forfeit.side_by_side
    return together and not _was_absent(forfeit, played)


def _rotation(
    stored: StoredTournament,
    game: Game,
    viewer: str,
    line: Scoreline,
    played: Played,
    faults: Sequence[Fault],
    forfeits: Sequence[FaultRecord],
) -> Rotation:
    """One game of the board, as the viewer needs it.

    `faults` are all that are stored of the match. `forfeits` are those that forfeited.
    """
    replay = open_replay(stored, game, line, played)
    row = replay.row()
    faults_here = [fault for fault in faults if (fault.leg, fault.board) == (row.leg, row.board)]
    shown = row.record
    if viewer == viewers.TEXT:
        faulty_moves = {fault.move for fault in faults_here if fault.move is not None}
        first = replay.first_step().tidied()
        shown = {"first": first.position, "steps": replay.steps(keep=faulty_moves)}
    versions, absent, forfeit_unplaced = [], [], []
    costs_one_game = stored.plan.forfeit == "game"
    if costs_one_game:
        forfeits = [
            record
            for record in forfeits
            if (record.leg, record.board) == (played.leg, played.board)
        ]
    by_position = {record.position: record for record in forfeits}
    for seat, position in enumerate(played.positions):
        versions.append(stored.plan.entrant(line.table[position]).version)
        if forfeit := by_position.get(position):
            absent.append(_was_absent(forfeit, played))
            forfeit_unplaced.append(_was_cut_short(forfeit, played))
        else:  # It did not forfeit, or the fault is too old to be still stored.
            absent.append(False)
            forfeit_unplaced.append(
                seat in played.forfeited if costs_one_game else line.forfeited[position]
            )
    return Rotation(
        bots=row.bots,
        versions=versions,
        payoffs=played.payoffs,
        absent=absent,
        forfeit_unplaced=forfeit_unplaced,
        faults=faults_here,
        opening=row.opening,
        game=shown,
        forfeited=played.forfeited,
    )
