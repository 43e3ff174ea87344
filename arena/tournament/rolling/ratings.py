"""Reads a rolling tournament's leaderboard from its stored standings."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from functools import cached_property

from arena.model.rows import Leaderboard, Meeting, RankBy, Standing
from arena.ratings.order import Comparison, Figures, in_rank_order
from arena.ratings.records import RecordStanding, RollingStandings
from arena.ratings.skill.updates import PRIOR, Skill
from arena.store.entrants import EntrantSummary
from arena.tournament.ratings import Ratings
from arena.tournament.rolling import refreshing
from arena.tournament.rolling.format_2 import keeps_format_2_ratings


class RollingRatings(Ratings):
    """Ratings that are worked out in the background. Reading them is as quick at any age."""

    def leaderboard(self, rank_by: RankBy, all_versions: bool) -> Leaderboard:
        entrants = self.stored.entrants
        listed = set(range(entrants.count())) if all_versions else entrants.current()
        rows = self._rows(listed, rank_by, all_versions)
        pair = self._standings(records=()).disagreement
        is_still_in_field = pair and set(pair) <= entrants.current() - entrants.disqualified()
        disagreement = self._names_of(pair) if is_still_in_field else None
        return Leaderboard(tuple(rows), rank_by, disagreement)

    def version_rows(self, entrants: Collection[int]) -> list[Standing]:
        """The rows of some versions of one bot. They are ranked only among themselves."""
        return self._rows(set(entrants), "rating", all_versions=True)

    def meetings(self) -> list[Meeting]:
        """Each current version's meetings with each other, over the whole of their records."""
        entrants = self.stored.entrants
        current = entrants.current()
        continued_by = {
            earlier: entrant for entrant in current for earlier in entrants.of_same_record(entrant)
        }
        arrays = self.stored.arrays().disqualify(entrants.disqualified())
        return self._meetings_in(arrays.renumber(continued_by), current)

    def mark_out_of_date(self) -> None:
        self.stored.standings.note_change()

    def conclude(self) -> None:
        refreshing.refresh(self.stored)

    def is_updating(self) -> bool:
        return not (self.stored.standings.are_current() or self._has_only_format_2_ratings())

    def kept_fresh(self) -> AbstractContextManager[None]:
        return refreshing.refreshed_in_background(self.stored)

    def _rows(self, entrants: set[int], rank_by: RankBy, all_versions: bool) -> list[Standing]:
        """The rows of those entrants, best first, without any that are disqualified."""
        summaries = self.stored.entrants.summaries(entrants - self.stored.entrants.disqualified())
        by_record = self._standings({summary.record for summary in summaries.values()}).by_record
        current = self.stored.entrants.current()
        standings = {
            number: by_record.get(summary.record) or self._stand_in(number, summary)
            for number, summary in summaries.items()
        }
        figures = {number: standing.figures for number, standing in standings.items()}
        comparisons = {
            number: standing.among_all if all_versions else standing.among_current
            for number, standing in standings.items()
        }
        return [
            self._standing(
                ranked,
                summaries[ranked.entrant].totals,
                provisional=standings[ranked.entrant].provisional,
                current=ranked.entrant in current,
            )
            for ranked in in_rank_order(figures, comparisons, rank_by)
        ]

    def _stand_in(self, number: int, summary: EntrantSummary) -> RecordStanding:
        """What is shown for an entrant that has no standing yet: its predecessor's rating."""
        reason = "too few matches" if summary.totals.matches else "no matches"
        return RecordStanding(
            figures=Figures(self._skill_before(number, summary.name), no_interval=reason),
            provisional=True,
            among_current=Comparison(),
            among_all=Comparison(),
        )

    def _skill_before(self, number: int, bot: str) -> Skill:
        """The skill of the bot's latest entrant before that one that has any, or else PRIOR."""
        records = self.stored.entrants.records_before(number, bot)
        by_record = self._standings(records).by_record
        skills = (by_record[record].figures.skill for record in records if record in by_record)
        return next(skills, PRIOR)

    def _standings(self, records: Collection[int]) -> RollingStandings:
        """The last standings, with at least those records if they have any."""
        if self._has_only_format_2_ratings():
            return self._format_2_standings
        return self.stored.standings.read(records)

    def _has_only_format_2_ratings(self) -> bool:
        """True for a tournament of format 2 that nothing has written to since.

        Format 2 stored no standings, and a reader does not write, so it must work them out.
        """
        return not self.stored.standings.exist() and keeps_format_2_ratings(self.stored)

    @cached_property
    def _format_2_standings(self) -> RollingStandings:
        standings, _ = refreshing.work_out(self.stored)
        return standings
