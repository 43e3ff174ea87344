"""How far a tournament has come."""

from arena.api.folder import LeagueFolder
from arena.model.rows import Status
from arena.store.tournament import StoredTournament
from arena.tournament.all_kinds import kind_of
from arena.tournament.repetition import repeats
from arena.tournament.tied_seats import tied_seats
from arena.units import show_time


def status_of(folder: LeagueFolder, stored: StoredTournament) -> Status:
    plan, counts = stored.plan, stored.counts()
    games, distinct_games = stored.game_counts()
    kind = kind_of(stored)
    return Status(
        tournament=stored.number,
        state=_state(folder, stored),
        game=plan.game.name,
        players=plan.game.players,
        unit=plan.game.unit,
        bots=len(stored.entrants.current() - stored.entrants.disqualified()),
        started=show_time(stored.started_at),
        matches_done=counts.done,
        matches_planned=max(stored.goal().planned, counts.done),
        matches_void=counts.void,
        matches_short_handed=counts.short_handed,
        kind=plan.kind,
        title=plan.title,
        games=games,
        distinct_games=distinct_games,
        repeats=repeats(plan.game, games, distinct_games),
        updating=kind.is_rated and kind.ratings(stored).is_updating(),
        deals=plan.deals,
        forfeit=plan.forfeit,
        sides=tuple(map(tuple, plan.game.sides)),
        partners=plan.partners if plan.game.sides else None,
        tied_seats=tied_seats(stored),
    )


def _state(folder: LeagueFolder, stored: StoredTournament) -> str:
    if folder.lock.is_running(stored.number):
        return "running"
    return "finished" if kind_of(stored).is_finished(stored) else "unfinished"
