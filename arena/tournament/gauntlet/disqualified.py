"""Finds which of the bots that a gauntlet compares are disqualified."""

from arena.scheduling.gauntlet import GauntletPlan
from arena.store.roster import Roster
from arena.store.tournament import StoredTournament


def disqualified(stored: StoredTournament) -> set[int]:
    """The candidates that are disqualified, and the baseline too if it is."""
    terms = stored.plan_as(GauntletPlan).terms
    hidden = {number for number in stored.entrants.disqualified() if number < terms.candidates}
    if terms.baseline and _is_disqualified_baseline(stored, terms.candidates):
        hidden.add(terms.candidates)
    return hidden


def _is_disqualified_baseline(stored: StoredTournament, number: int) -> bool:
    """Whether the baseline is a disqualified bot. It is stored by the name that the user gave."""
    baseline = stored.entrants.get(number)
    given = baseline.name.removesuffix(" (baseline)")
    roster = Roster(stored.database)
    return any(
        version.disqualified
        and version.digest == baseline.digest
        and given in (version.name, f"{version.name}@{version.version}")
        for name in {given, given.rpartition("@")[0]}
        for version in roster.versions(name)
    )
