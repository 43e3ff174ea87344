"""Keeps a tournament's stored ratings up to date with its matches.

Each step reads what it needs from the store, so a run and another command may both take part.
"""

import logging
import threading
from collections.abc import Container
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from arena.model.entrants import HOUSE
from arena.model.match import Scoreline
from arena.model.rows import RankBy
from arena.ratings.skill.updates import Skill, rate_match
from arena.ratings.skill.versions import is_due, rate_rolling_match, shown_skills
from arena.scheduling.plan import Kind
from arena.store.tournament import StoredTournament

if TYPE_CHECKING:
    from arena.ratings.arrays import ScoreArrays

_log = logging.getLogger(__name__)
_MATCHES_A_STEP = 50
"""So that no other writer waits long."""
_FAR_BEHIND = 1000
"""Matches. In catching up on more than this, a revisit would soon be out of date."""
QUICK_BOARDS = 2000
"""Revisiting this many takes a few seconds."""


def rate_some(stored: StoredTournament) -> bool:
    """Move the checkpoint on, toward the first match that is missing. Return if there is more."""
    with stored.database.transaction(write=False):
        first, unranked = stored.skills.rated(), stored.entrants.disqualified()
        lines = stored.scorelines(first, _MATCHES_A_STEP)
        lines = [line for match, line in enumerate(lines, first) if line.match == match]
        if not lines:
            return False
        skills, steps = _checkpoint(stored), {}
        for line in lines:
            steps[line.match] = _fold(stored, skills, line, unranked)
            if _is_revisit_due(stored, line.match + 1):
                revisited = _revisit(stored, ranked_arrays(stored, line.match + 1), skills)
                steps[line.match] |= {n: it for n, it in enumerate(revisited) if it != skills[n]}
                skills = revisited
    with stored.database.transaction():
        if (stored.skills.rated(), stored.entrants.disqualified()) != (first, unranked):
            return True  # Another command came between.
        for match, changes in steps.items():
            stored.skills.advance(match, changes)
    return len(lines) == _MATCHES_A_STEP


def _checkpoint(stored: StoredTournament) -> list[Skill]:
    skills = stored.skills.checkpoint()
    if len(skills) != len(stored.tournament.entrants):
        stored.reload()
    return skills


def _fold(
    stored: StoredTournament, skills: list[Skill], line: Scoreline, unranked: Container[int]
) -> dict[int, Skill]:
    """Rate one match into `skills`, and return those that it touched."""
    plan = stored.tournament
    table = [HOUSE if entrant in unranked else entrant for entrant in line.table]
    if plan.kind is Kind.ROLLING:
        changes = rate_rolling_match(skills, plan.predecessors, table, line.forfeited, line.scores)
    else:
        changes = rate_match(skills, table, line.forfeited, line.scores)
    for entrant, skill in changes.items():
        skills[entrant] = skill
    return changes


def _is_revisit_due(stored: StoredTournament, matches: int) -> bool:
    """A rolling tournament may never end, so it revisits its latest matches as it goes."""
    if stored.tournament.kind is not Kind.ROLLING or not is_due(matches):
        return False
    return not stored.scorelines(matches + _FAR_BEHIND, 1)


def _revisit(stored: StoredTournament, arrays: "ScoreArrays", folded: list[Skill]) -> list[Skill]:
    from arena.ratings.skill.revisit import revisit, revisit_rolling  # NumPy is slow to import.

    plan = stored.tournament
    if plan.kind is Kind.ROLLING:
        return revisit_rolling(arrays, folded, plan.predecessors)
    if (boards := len(arrays.tables) * plan.boards) > QUICK_BOARDS:
        _log.info(
            "Rating all %s boards together, so that their order plays no part.", f"{boards:,}"
        )
    return revisit(arrays, folded)


def _folded(stored: StoredTournament) -> list[Skill]:
    """The skills after one pass through every match. Call it inside a transaction."""
    skills, unranked = _checkpoint(stored), stored.entrants.disqualified()
    for line in stored.scorelines(stored.skills.rated()):
        _fold(stored, skills, line, unranked)
    return skills


def skills_to_show(stored: StoredTournament) -> list[Skill]:
    """Call it inside a transaction."""
    skills, plan = stored.skills.final() or _folded(stored), stored.tournament
    if plan.kind is not Kind.ROLLING:
        return skills
    return shown_skills(skills, plan.predecessors, [it.matches for it in stored.entrants.totals()])


def ranked_arrays(stored: StoredTournament, before: int | None = None) -> "ScoreArrays":
    return stored.arrays(before).disqualify(stored.entrants.disqualified())


@cache
def load_statistics() -> None:
    """Import NumPy and SciPy ahead of need. In a thread, where Ctrl-C cannot leave it half done."""
    thread = threading.Thread(target=import_module, args=["arena.ratings.standings"])
    thread.start()
    thread.join()


def conclude(stored: StoredTournament) -> None:
    """Work out the final ratings, which do not depend on the order of the matches."""
    while rate_some(stored):
        pass
    if not stored.skills.is_revisit_due():
        return

    def basis() -> object:
        return stored.counts(), stored.entrants.disqualified()

    with stored.database.transaction(write=False):
        before, folded, arrays = basis(), _folded(stored), ranked_arrays(stored)
    final = _revisit(stored, arrays, folded)
    with stored.database.transaction():
        if basis() == before:  # If not, whoever changed it works them out again.
            stored.skills.set_final(final)


def start_again(stored: StoredTournament) -> None:
    """Forget the ratings, after a change in who is ranked. Call it inside a transaction."""
    stored.skills.rewind(0)
    # With no final skills, a round robin stays rated as by the release that played it.
    if stored.tournament.kind is Kind.ROLLING or stored.skills.final():
        stored.skills.discard_final()


def is_settled(stored: StoredTournament, margin: float, rank_by: RankBy) -> bool:
    from arena.ratings.standings import settled

    def by_stored_skills() -> bool:
        with stored.database.transaction(write=False):
            return settled(ranked_arrays(stored), skills_to_show(stored), margin, rank_by)

    if not by_stored_skills():
        return False
    conclude(stored)  # The final ratings may make other bots neighbours.
    return by_stored_skills()
