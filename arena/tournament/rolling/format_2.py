"""The ratings of a rolling tournament that was stored in format 2, and is not played on yet.

Format 2 rated each match as it came, and stored where that had led. Those ratings cannot be worked
out again from the results, so they are read from the store until the tournament has a new match.
"""

from arena.model.entrants import HOUSE
from arena.ratings.skill.updates import PRIOR, Skill, rate_match
from arena.ratings.skill.versions import shown_skills, starting_skill
from arena.store.tournament import StoredTournament


def keeps_format_2_ratings(stored: StoredTournament) -> bool:
    """True if it has no match since format 2, and the same bots are disqualified as were then."""
    return stored.standings.format_2_unranked() == stored.entrants.disqualified()


def format_2_skills(stored: StoredTournament) -> list[Skill]:
    """Each entrant's skill, as format 2 showed it."""
    predecessors: list[int | None] = []
    latest: dict[str, int] = {}
    for number, entrant in enumerate(stored.entrants.read()):
        predecessors.append(latest.get(entrant.name))
        latest[entrant.name] = number
    skills = stored.skills.final() or _checkpoint_caught_up(stored, predecessors)
    matches = [totals.matches for totals in stored.entrants.totals()]
    return shown_skills(skills, predecessors, matches, look_back=1)


def _checkpoint_caught_up(stored: StoredTournament, predecessors: list[int | None]) -> list[Skill]:
    """The skills of a run that was killed: its checkpoint, and then the matches beyond that."""
    skills, unranked = stored.skills.checkpoint(), stored.entrants.disqualified()
    for line in stored.scorelines(stored.skills.rated()):
        table = [HOUSE if entrant in unranked else entrant for entrant in line.table]
        start = list(skills)
        for entrant in table:
            if entrant != HOUSE and skills[entrant] == PRIOR:
                start[entrant] = starting_skill(entrant, skills, predecessors)
        for entrant, skill in rate_match(start, table, line.forfeited, line.scores).items():
            skills[entrant] = skill
    return skills
