"""A rolling tournament's standings, as a pure function of its latest results and who is ranked."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from arena.ratings.arrays import ScoreArrays
from arena.ratings.order import Comparison
from arena.ratings.payoff.estimate import estimate_payoffs
from arena.ratings.records import Lineage, RecordStanding, RollingStandings
from arena.ratings.skill.updates import PRIOR, Skill
from arena.ratings.skill.versions import PROVISIONAL_UNDER, Versions, shown_skills
from arena.ratings.skill.window import rate_window
from arena.ratings.standings import compare, figures_of

_ENOUGH_OF_A_RECORD = 30
"""A replaced version is measured while the window has all of its matches, or this many."""
_MOST_REPLACED = 1000
"""Only so many replaced versions are measured, the newest, because each is compared with all."""


def work_out_standings(
    window: ScoreArrays,
    lineages: Mapping[int, Lineage],
    current: Collection[int],
    given_skills: Sequence[Skill] | None = None,
) -> RollingStandings:
    """The standings that follow from the matches in `window`.

    `lineages` has every entrant that is current or sits at one of those tables. With
    `given_skills`, by entrant, the ratings are those, and only the payoffs are worked out.
    """
    records = _Records(window, lineages, current)
    arrays, versions = records.arrays, records.versions
    matches = arrays.match_counts().tolist()
    ranked = [index for index in range(arrays.bots) if index not in arrays.unranked]
    playing = [index for index in ranked if index in versions.current]
    if given_skills is None:
        own_skills = rate_window(arrays, versions.predecessors)
        skills = _centred(shown_skills(own_skills, versions.predecessors, matches), playing)
    else:
        skills = [given_skills[entrant] for entrant in records.newest]

    replaced = [
        index
        for index in ranked
        if index not in versions.current
        and matches[index] >= min(_ENOUGH_OF_A_RECORD, records.lineage(index).matches)
    ]
    measured = playing + replaced[-_MOST_REPLACED:]
    if not measured:
        return RollingStandings(by_record={}, disagreement=None)

    estimates = estimate_payoffs(arrays, versions, measured)
    figures = figures_of(arrays, skills, versions, measured, estimates)
    among_all, _ = compare(arrays, skills, measured, estimates)
    among_current: dict[int, Comparison] = {}
    pair = None
    if playing:
        of_playing = estimates.select(list(range(len(playing))))
        among_current, pair = compare(arrays, skills, playing, of_playing)
    by_record = {
        records.lineage(index).record: RecordStanding(
            figures=figures[index],
            provisional=matches[index] < PROVISIONAL_UNDER,
            among_current=among_current.get(index, Comparison()),
            among_all=among_all[index],
        )
        for index in measured
    }
    disagreement = (records.newest[pair[0]], records.newest[pair[1]]) if pair else None
    return RollingStandings(by_record, disagreement)


def _centred(skills: list[Skill], playing: list[int]) -> list[Skill]:
    """The skills, all moved alike so that the mean mu of those `playing` is a new bot's.

    Results fix only the differences. Without this, versions that have come and gone would leave
    their mark on the level.
    """
    mus = [skills[index].mu for index in playing if skills[index] != PRIOR]
    shift = PRIOR.mu - fmean(mus) if mus else 0
    return [skill if skill == PRIOR else Skill(skill.mu + shift, skill.sigma) for skill in skills]


class _Records:
    """The window's matches, with an index for each record in place of each entrant's number.

    The records are in the order of their newest entrants. So one that an author has gone back to
    comes last, and is joined to all that the author tried in between. Otherwise they could try
    several copies, and go back to the luckiest.
    """

    def __init__(
        self, window: ScoreArrays, lineages: Mapping[int, Lineage], current: Collection[int]
    ) -> None:
        self._lineages = lineages
        newest_by_record = {lineages[entrant].record: entrant for entrant in sorted(lineages)}
        self.newest = sorted(newest_by_record.values())
        """By index: the record's newest entrant."""
        index_by_record = {
            lineages[entrant].record: index for index, entrant in enumerate(self.newest)
        }
        index_of = {entrant: index_by_record[lineages[entrant].record] for entrant in lineages}

        self.arrays = replace(window.renumber(index_of), bots=len(self.newest))

        predecessors: list[int | None] = []
        latest_by_bot: dict[str, int] = {}
        for index, entrant in enumerate(self.newest):
            predecessors.append(latest_by_bot.get(lineages[entrant].bot))
            latest_by_bot[lineages[entrant].bot] = index
        self.versions = Versions(predecessors, {index_of[entrant] for entrant in current})

    def lineage(self, index: int) -> Lineage:
        return self._lineages[self.newest[index]]
