"""A rolling tournament's standings as they were last worked out, and whether they are current."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from arena.ratings.order import Comparison, Figures
from arena.ratings.records import TOO_OLD, RecordStanding, RollingStandings
from arena.ratings.skill.updates import Skill
from arena.store.database import Database, listed

_POINTS_ON_A_LINE = 32
"""A rating line keeps from this many points to twice as many, about evenly spaced."""


class StoredStandings:
    """Reads and writes one tournament's standings.

    Everything that they depend on adds one to a count of changes. Standings are stored with the
    count that they were worked out at, so any process can tell whether they are up to date.
    """

    def __init__(self, database: Database, tournament: int) -> None:
        self._database = database
        self._tournament = tournament

    def _of_tournament(self, columns: str) -> Any:
        sql = f"SELECT {columns} FROM tournaments WHERE id = ?"
        return self._database.query(sql, [self._tournament])[0]

    def changes(self) -> int:
        return int(self._of_tournament("changes")[0])

    def note_change(self) -> None:
        """Mark the standings as out of date. Call it in the transaction that makes the change."""
        sql = "UPDATE tournaments SET changes = changes + 1 WHERE id = ?"
        self._database.query(sql, [self._tournament])

    def exist(self) -> bool:
        return self._of_tournament("standings_as_of")[0] is not None

    def are_current(self) -> bool:
        changes, as_of = self._of_tournament("changes, standings_as_of")
        return bool(changes == as_of)

    def format_2_unranked(self) -> set[int] | None:
        """Who was disqualified when format 2 rated it. None if it has been played on since."""
        (written,) = self._of_tournament("format_2_unranked")
        return None if written is None else set(json.loads(written))

    def read(self, records: Collection[int] | None = None) -> RollingStandings:
        """The standings of those records, or else of all, as far as they have any.

        A record that the window has left behind keeps its last skill, but not its payoff, which
        was against another field.
        """
        latest, disagreement = self._of_tournament("standings_as_of, disagreement")
        condition = "TRUE" if records is None else f"record IN ({listed(records)})"
        by_record = {}
        for row in self._database.query_by_name(
            f"SELECT * FROM standings WHERE tournament = ? AND {condition}", [self._tournament]
        ):
            skill = Skill(row["mu"], row["sigma"])
            figures = Figures(skill, no_interval=TOO_OLD)
            if row["as_of"] == latest:
                interval = row["payoff_low"], row["payoff_high"]
                figures = Figures(skill, row["payoff"], *interval, row["no_interval"])
            by_record[row["record"]] = RecordStanding(
                figures=figures,
                provisional=bool(row["provisional"]),
                among_current=Comparison(row["above_current"], row["below_current"]),
                among_all=Comparison(row["above_all"], row["below_all"]),
            )
        pair = json.loads(disagreement or "null")
        return RollingStandings(by_record, (pair[0], pair[1]) if pair else None)

    def write(self, standings: RollingStandings, as_of: int) -> bool:
        """Store standings that were worked out at that count of changes, and return True.

        It returns False if newer ones are stored already. Call it inside a transaction.
        """
        (stored_as_of,) = self._of_tournament("standings_as_of")
        if stored_as_of is not None and stored_as_of >= as_of:
            return False
        records = listed(standings.by_record)
        self._database.query(
            f"DELETE FROM standings WHERE tournament = ? AND record IN ({records})",
            [self._tournament],
        )
        for record, standing in standings.by_record.items():
            figures = standing.figures
            self._database.insert(
                "standings",
                tournament=self._tournament,
                record=record,
                as_of=as_of,
                mu=figures.skill.mu,
                sigma=figures.skill.sigma,
                payoff=figures.payoff,
                payoff_low=figures.payoff_low,
                payoff_high=figures.payoff_high,
                no_interval=figures.no_interval,
                provisional=standing.provisional,
                above_current=standing.among_current.surely_above,
                below_current=standing.among_current.surely_below,
                above_all=standing.among_all.surely_above,
                below_all=standing.among_all.surely_below,
            )
        self._database.update(
            "tournaments",
            {"id": self._tournament},
            standings_as_of=as_of,
            disagreement=json.dumps(standings.disagreement),
        )
        return True

    def rating_lines(self, entrants: Collection[int]) -> dict[int, list[tuple[int, float]]]:
        """By entrant: some of the ratings that it has had, each after so many of its matches."""
        rows = self._database.query(
            "SELECT entrant, points FROM rating_lines"
            f" WHERE tournament = ? AND entrant IN ({listed(entrants)})",
            [self._tournament],
        )
        return {entrant: list(map(tuple, json.loads(points))) for entrant, points in rows}

    def extend_rating_lines(self, points: Mapping[int, tuple[int, float]]) -> None:
        """Add each entrant's (matches, rating) to its line, if it is far enough from the last."""
        lines = self.rating_lines(points)
        for entrant, (matches, rating) in points.items():
            line = lines.get(entrant, [])
            if line and matches - line[-1][0] < max(1, matches // _POINTS_ON_A_LINE):
                continue
            if len(line) >= 2 * _POINTS_ON_A_LINE:
                line = line[::2]
            self._database.query(
                "REPLACE INTO rating_lines (tournament, entrant, points) VALUES (?, ?, ?)",
                [self._tournament, entrant, json.dumps([*line, (matches, rating)])],
            )
