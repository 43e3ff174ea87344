"""One tournament in the database. Its stored matches are its only state."""

import json
import time
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from arena.model.entrants import Entrant
from arena.model.limits import Limits
from arena.model.match import GameSpec, MatchResult, Played, Scoreline
from arena.scheduling.all_plans import PLAN_TYPES
from arena.scheduling.gauntlet import GauntletPlan, Terms
from arena.scheduling.length import Goal
from arena.scheduling.plan import Plan, number_house_bots
from arena.store import packing
from arena.store.calls import Calls
from arena.store.database import Database
from arena.store.entrants import Entrants, EntrantsOnDemand
from arena.store.faults import Faults
from arena.store.logs import Logs
from arena.store.skills import Skills
from arena.store.standings import StoredStandings

if TYPE_CHECKING:
    from arena.ratings.arrays import ScoreArrays

_Plan = TypeVar("_Plan", bound=Plan)
_PAGE = 1000
"""How many pairings are read by one query."""
_SCORELINES_A_PAGE = 50


class Counts(NamedTuple):
    """How many of a tournament's matches have ended."""

    done: int
    """All of them, void ones included."""
    void: int
    short_handed: int
    """Those in which fewer than two bots played to the end."""


def tournament_kinds(database: Database) -> dict[int, str]:
    """The name of each tournament's kind, by the tournament's number, oldest first."""
    return dict(database.query("SELECT id, kind FROM tournaments ORDER BY id"))


def tournaments_of(database: Database, bot: str) -> list[int]:
    """The numbers of the tournaments that have an entrant of this name, oldest first."""
    sql = "SELECT DISTINCT tournament FROM entrants WHERE name = ? ORDER BY tournament"
    return [number for (number,) in database.query(sql, [bot])]


def add_tournament(database: Database, plan: Plan, goal: Goal) -> "StoredTournament":
    """Store a new tournament and its entrants, under the next free number."""
    with database.transaction():
        number = max(tournament_kinds(database), default=0) + 1
        database.insert(
            "tournaments",
            id=number,
            started_at=time.time(),
            kind=plan.kind,
            title=plan.title,
            game=json.dumps(asdict(plan.game)),
            boards=plan.boards,
            opening=plan.opening,
            deals=plan.deals,
            forfeit=plan.forfeit,
            partners=plan.partners,
            limits=json.dumps(asdict(plan.limits)),
            sandbox=plan.sandbox,
            house=plan.house,
            seed=plan.seed,
            terms=json.dumps(asdict(plan.terms)) if isinstance(plan, GauntletPlan) else None,
            **asdict(goal),
        )
        entrants = Entrants(database, number)
        for index, entrant in enumerate(plan.entrants):
            entrants.add(index, entrant)
    return StoredTournament(database, number)


class StoredTournament:
    """Reads and writes one tournament. `plan` holds its game, entrants and seed."""

    def __init__(self, database: Database, number: int) -> None:
        self.database = database
        self.number = number
        self.entrants = Entrants(database, number)
        self.skills = Skills(database, number)
        self.standings = StoredStandings(database, number)
        self.faults = Faults(database, number)
        self.logs = Logs(database, number)
        self.calls = Calls(database, number)
        self.reload()

    def reload(self, aliases: Mapping[str, str] | None = None) -> None:
        """Read the plan again, as it is stored now. `aliases` replace those entrants' names."""
        sql = "SELECT * FROM tournaments WHERE id = ?"
        [row] = self.database.query_by_name(sql, [self.number])
        self.started_at = row["started_at"]
        of_its_kind: dict[str, Any] = {}
        if row["terms"]:
            of_its_kind["terms"] = Terms(**json.loads(row["terms"]))
        plan_type = PLAN_TYPES[row["kind"]]
        entrants: Sequence[Entrant] = EntrantsOnDemand(self.entrants, aliases or {})
        if not plan_type.gains_entrants:
            entrants = tuple(entrants)
        self.plan = plan_type(
            game=GameSpec.from_stored(json.loads(row["game"])),
            boards=row["boards"],
            limits=Limits(**json.loads(row["limits"])),
            sandbox=row["sandbox"],
            entrants=entrants,
            house=row["house"],
            seed=row["seed"],
            opening=row["opening"],
            deals=row["deals"],
            forfeit=row["forfeit"],
            partners=row["partners"],
            title=row["title"],
            **of_its_kind,
        )

    def plan_as(self, expected: type[_Plan]) -> _Plan:
        """The plan, for code that is only ever given one kind of tournament."""
        assert isinstance(self.plan, expected)
        return self.plan

    def _query(self, sql: str, *values: object) -> list[Any]:
        """Run SQL whose first `?` is this tournament's number."""
        return self.database.query(sql, [self.number, *values])

    def _set(self, **changes: object) -> None:
        self.database.update("tournaments", {"id": self.number}, **changes)

    def goal(self) -> Goal:
        [row] = self._query("SELECT planned, margin, ceiling FROM tournaments WHERE id = ?")
        return Goal(*row)

    def set_goal(self, goal: Goal) -> None:
        self._set(**asdict(goal))

    def set_terms(self, terms: Terms) -> None:
        self._set(terms=json.dumps(asdict(terms)))
        self.reload()

    def flags(self) -> dict[str, Any]:
        """The settings that its run was given as flags, and that later commands go on using."""
        return dict(json.loads(self._query("SELECT flags FROM tournaments WHERE id = ?")[0][0]))

    def remember(self, flags: Mapping[str, object]) -> None:
        """Add these to the stored `flags`, replacing any of the same name."""
        self._set(flags=json.dumps({**self.flags(), **flags}))

    def add_pairing(self, table: tuple[int, ...]) -> int:
        """Plan one more match of a rolling tournament, and return its number."""
        with self.database.transaction():
            match = self.goal().planned
            self.database.insert(
                "pairings", tournament=self.number, match=match, entrants=packing.pack_table(table)
            )
            self.set_goal(Goal(match + 1))
        return match

    def set_field(self, entrants: Collection[int]) -> None:
        """Make those the current entrants. Call it inside a transaction."""
        self.entrants.set_current(entrants)
        self.standings.note_change()

    def pairings(self, since: int = 0) -> Iterator[tuple[int, ...]]:
        """The tables planned from that match on, a page at a time. Void ones are among them."""
        for first in range(since, self.goal().planned, _PAGE):
            for (packed,) in self._query(
                "SELECT entrants FROM pairings WHERE tournament = ? AND match >= ?"
                " ORDER BY match LIMIT ?",
                first,
                _PAGE,
            ):
                yield packing.unpack_table(packed)

    def unplayed_pairings(self) -> list[tuple[int, tuple[int, ...]]]:
        """The pairings that have no result or are void, in order, as (match, table)."""
        rows = self._query(
            "SELECT match, pairings.entrants FROM pairings LEFT JOIN matches"
            " USING (tournament, match) WHERE tournament = ?"
            " AND (finished_at IS NULL OR void IS NOT NULL) ORDER BY match"
        )
        return [(match, packing.unpack_table(packed)) for match, packed in rows]

    def add_void(self, match: int, table: tuple[int, ...], reason: str) -> bool:
        """Store a match as void, unless it has a result already. Return whether it was stored."""
        line = Scoreline(match, table, forfeited=(False,) * len(table), scores=())
        with self.database.transaction():
            return self._add_scoreline(line, void=reason)

    def add_match(self, match: int, table: tuple[int, ...], result: MatchResult) -> bool:
        """Store a match whole, unless it has a result already. Return whether it was stored."""
        scores = result.scores(self.plan.game.units)
        line = Scoreline(match, table, result.forfeited(), scores, result.forfeited_games())
        with self.database.transaction():
            if not self._add_scoreline(line, void=None):
                return False
            self._add_games(match, table, result.games)
            self._add_faults_and_logs(match, number_house_bots(table), result)
            for position, entrant in enumerate(table):
                if entrant >= 0:
                    self.entrants.add_result(entrant, match, position, result)
            # If it replaces a void match, the ratings may have gone past it already.
            self.skills.rewind(match)
            self.skills.discard_final()
            self._set(format_2_unranked=None)
        return True

    def _add_scoreline(self, line: Scoreline, void: str | None) -> bool:
        """Store the match's row, over any void one. Return False if it has a result already."""
        this_match = "tournament = ? AND match = ?"
        counts = self.counts()
        earlier = self._query(f"SELECT void FROM matches WHERE {this_match}", line.match)
        if earlier == [(None,)]:
            return False
        self._query(f"DELETE FROM matches WHERE {this_match}", line.match)
        working = line.forfeited.count(False)
        self._set(
            matches_done=counts.done + 1 - len(earlier),
            matches_void=counts.void + (0 if void is None else 1) - len(earlier),
            matches_short_handed=counts.short_handed + (1 if working < 2 else 0),
        )
        self.standings.note_change()
        entrants, forfeited, scores, forfeited_games = packing.pack_scoreline(line)
        self.database.insert(
            "matches",
            tournament=self.number,
            match=line.match,
            finished_at=time.time(),
            void=void,
            working=working,
            entrants=entrants,
            forfeited=forfeited,
            scores=scores,
            forfeited_games=forfeited_games,
        )
        return True

    def _add_games(self, match: int, table: tuple[int, ...], games: tuple[Played, ...]) -> None:
        """Store a match's games, and count those that differ from all earlier ones."""
        packed = packing.pack_games(games)
        self.database.insert("games", tournament=self.number, match=match, packed=packed)
        new = 0
        for fingerprint in set(packing.fingerprints(table, games)):
            self._query(
                "INSERT OR IGNORE INTO fingerprints (tournament, fingerprint) VALUES (?, ?)",
                fingerprint,
            )
            new += self.database.query("SELECT changes()")[0][0]
        before, distinct = self.game_counts()
        self._set(games=before + len(games), distinct_games=distinct + new)

    def _add_faults_and_logs(self, match: int, table: tuple[int, ...], result: MatchResult) -> None:
        plan = self.plan
        names = [self.log_name(entrant) for entrant in table]
        for number, fault in enumerate(result.faults):
            self.faults.add(match, number, table[fault.position], names[fault.position], fault)
        if plan.faults_kept is not None:
            for name in {names[fault.position] for fault in result.faults}:
                self.faults.keep_newest(name, plan.faults_kept)
        faulty = {(fault.position, fault.leg) for fault in result.faults}
        for log in result.logs:
            name, entrant = names[log.position], table[log.position]
            has_fault = (log.position, log.leg) in faulty
            # If one bot fills several positions, only the output of the first is kept.
            if names.index(name) == log.position:
                self.logs.add(name, entrant, match, log.leg, log.output, has_fault, log.spans)
        self.calls.add(match, table, names, result)

    def log_name(self, entrant: int) -> str:
        """The name under which the entrant's faults and output are counted against a budget.

        Versions that replace each other share one. Versions that play side by side have one each.
        """
        plan = self.plan
        if entrant < 0 or not plan.logs_follow_renames:
            return plan.name(entrant)
        name, bot = self.entrants.name(entrant), plan.entrant(entrant)
        return name if plan.name(entrant) == bot.name else f"{name}@{bot.version}"

    def scorelines(self, first: int = 0, most: int = -1) -> list[Scoreline]:
        """The stored matches from number `first` on, in order, void ones included.

        It returns at most `most` of them, or all if that is -1.
        """
        rows = self._query(
            "SELECT match, entrants, forfeited, scores, forfeited_games FROM matches"
            " WHERE tournament = ? AND match >= ? ORDER BY match LIMIT ?",
            first,
            most,
        )
        return [packing.unpack_scoreline(*row) for row in rows]

    def each_scoreline(self) -> Iterator[Scoreline]:
        """All that `scorelines` gives, read a page at a time."""
        first = 0
        while page := self.scorelines(first, _SCORELINES_A_PAGE):
            yield from page
            first = page[-1].match + 1

    def match_numbers(self) -> range:
        """The numbers from 0 to that of the highest stored match."""
        [(highest,)] = self._query("SELECT max(match) FROM matches WHERE tournament = ?")
        return range(0 if highest is None else highest + 1)

    def arrays(self, since: int = 0) -> "ScoreArrays":
        """The results of the matches from that one on."""
        rows = self._query(
            "SELECT entrants, forfeited, scores, forfeited_games FROM matches"
            " WHERE tournament = ? AND void IS NULL AND match >= ? ORDER BY match",
            since,
        )
        plan = self.plan
        return packing.unpack_arrays(
            rows, bots=len(plan.entrants), boards=plan.boards, seats=plan.table_size
        )

    def games(self, match: int) -> list[Played]:
        """The games of a match. Empty if it is void, or has not been played."""
        rows = self._query("SELECT packed FROM games WHERE tournament = ? AND match = ?", match)
        try:
            return packing.unpack_games(rows[0][0]) if rows else []
        except zlib.error:
            raise self.database.damaged(f"match {match + 1} cannot be read") from None

    def counts(self) -> Counts:
        [row] = self._query(
            "SELECT matches_done, matches_void, matches_short_handed FROM tournaments WHERE id = ?"
        )
        return Counts(*row)

    def game_counts(self) -> tuple[int, int]:
        """How many games are stored, and how many of them are distinct."""
        [(games, distinct)] = self._query(
            "SELECT games, distinct_games FROM tournaments WHERE id = ?"
        )
        return games, distinct

    def voids(self) -> list[tuple[int, str]]:
        """The void matches in order, as (match, reason)."""
        return self._query(
            "SELECT match, void FROM matches WHERE tournament = ? AND void IS NOT NULL"
            " ORDER BY match"
        )
