"""One stored board in all its rotations, as the report and the server publish it."""

from collections.abc import Sequence
from statistics import fmean

from arena.api.reading.game_faults import GameFaults
from arena.api.reading.game_result import is_placed_last, result_text, show_payoff
from arena.api.reading.redaction import public_fault
from arena.api.reading.replay_interface import Replay
from arena.api.reading.replays import games_of, load_game, open_replay
from arena.errors import InputError
from arena.games import Game
from arena.games.kaggle import KaggleGame
from arena.model.match import Played, Scoreline
from arena.reports.html import viewers
from arena.reports.html.content import (
    BoardId,
    BoardReplay,
    BoardTotal,
    GameInSteps,
    LegPayoff,
    Rotation,
)
from arena.reports.html.kaggle_viewer import page_for_frame
from arena.store.tournament import StoredTournament


def board_replay(
    stored: StoredTournament, board: BoardId, anonymous: bool, game: Game | None = None
) -> BoardReplay:
    """Play a board's games again, and pack them for a replay page.

    Raises InputError if there is no such board, and ArenaError if the game has changed.
    """
    plan = stored.plan
    games = [played for played in games_of(stored, board.match) if played.board + 1 == board.board]
    if not games:
        raise InputError(f"Board {board.board} of match {board.match} has not been played.")
    game = game or load_game(stored)
    viewer = viewers.viewer_for(plan.game)
    [line] = stored.scorelines(board.match - 1, 1)
    rotations = [
        _rotation(open_replay(stored, game, line, played), viewer, anonymous) for played in games
    ]
    return BoardReplay(
        board=board,
        viewer=viewer,
        packed=viewers.pack(rotations),
        bots=plan.names(line.table),
        fault_kinds=sorted({fault.kind for rotation in rotations for fault in rotation.faults}),
        deals=plan.deals,
        forfeit=plan.forfeit,
        unit=plan.game.unit,
        totals=_totals(stored, line, games),
        has_default_actions=rotations[0].has_default_actions,
        has_frame=viewer == viewers.TEXT and rotations[0].game.episode is not None,
    )


def frame_page(game: Game | None) -> str | None:
    """The page of Kaggle's viewer for that game, ready for a frame. None if it has none."""
    file = game.viewer_file() if isinstance(game, KaggleGame) else None
    return page_for_frame(file) if file else None


def _rotation(replay: Replay, viewer: str, anonymous: bool) -> Rotation:
    """One game of the board, as the viewer needs it."""
    plan, played = replay.stored.plan, replay.played
    faults = GameFaults(replay)
    if viewer == viewers.TEXT:
        shown = _in_steps(replay, {fault.move for fault in faults.faults if fault.move is not None})
    else:
        shown = replay.record()
    return Rotation(
        bots=replay.names,
        versions=[plan.entrant(replay.line.table[at]).version for at in played.positions],
        payoffs=played.payoffs,
        absent=faults.absent,
        forfeit_unplaced=faults.forfeit_unplaced,
        faults=[public_fault(fault, anonymous) for fault in faults.faults],
        opening=replay.opening_moves(),
        game=shown,
        forfeited=played.forfeited,
        placed_last=[
            seat
            for seat in range(len(replay.names))
            if is_placed_last(replay.line, replay.played, seat)
        ],
        doubtful=sorted(faults.doubtful),
        result=result_text(replay),
        has_default_actions=replay.has_default_actions,
    )


def _in_steps(replay: Replay, faulty_moves: set[int]) -> GameInSteps:
    first = replay.first_step().tidied()
    return GameInSteps(
        first=first.position,
        first_picture=first.picture,
        steps=replay.steps(keep=faulty_moves),
        moves_belong_to_step_before=replay.moves_belong_to_step_before,
        episode=replay.episode(),
    )


def _totals(stored: StoredTournament, line: Scoreline, games: Sequence[Played]) -> list[BoardTotal]:
    """How each bot did on the board of these games, with the match's own scores and order."""
    names = stored.plan.names(line.table)
    disqualified = stored.entrants.disqualified()
    totals = []
    for position, entrant in enumerate(line.table):
        payoffs, legs = [], []
        for played in games:
            seats = [seat for seat, sitter in enumerate(played.positions) if sitter == position]
            payoffs.append(fmean(played.payoffs[seat] for seat in seats))
            legs.append(LegPayoff(show_payoff(payoffs[-1]), seats[0] in played.forfeited))
        totals.append(
            BoardTotal(
                bot=names[position],
                version=stored.plan.entrant(entrant).version,
                score=line.scores[games[0].board][position],
                total=show_payoff(sum(payoffs)),
                legs=legs,
                forfeited=line.forfeited[position],
                disqualified=entrant in disqualified,
            )
        )
    return sorted(totals, key=lambda total: (total.disqualified, total.forfeited, -total.score))
