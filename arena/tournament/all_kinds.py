"""Finds the object for a kind of tournament, from the name that is stored."""

from arena.scheduling.gauntlet import GauntletPlan
from arena.scheduling.rolling import RollingPlan
from arena.scheduling.round_robin import RoundRobinPlan
from arena.store.database import Database
from arena.store.tournament import StoredTournament, tournament_kinds
from arena.tournament.gauntlet.kind import Gauntlet
from arena.tournament.kind import Kind, RatedKind
from arena.tournament.rolling.kind import Rolling
from arena.tournament.round_robin.kind import RoundRobin

ROUND_ROBIN = RoundRobin()
ROLLING = Rolling()
GAUNTLET = Gauntlet()

KINDS: dict[str, Kind] = {
    RoundRobinPlan.kind: ROUND_ROBIN,
    RollingPlan.kind: ROLLING,
    GauntletPlan.kind: GAUNTLET,
}
"""Each kind, by the name that the database and `Status.kind` have for it."""


def kind_of(stored: StoredTournament) -> Kind:
    return KINDS[stored.plan.kind]


def rated_tournaments(database: Database) -> dict[int, RatedKind]:
    """The tournaments that have a leaderboard: the kind of each, by its number, oldest first."""
    kinds = {number: KINDS[name] for number, name in tournament_kinds(database).items()}
    return {number: kind for number, kind in kinds.items() if isinstance(kind, RatedKind)}
