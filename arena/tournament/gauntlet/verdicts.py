"""Works out a gauntlet's verdicts from its stored matches."""

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from statistics import fmean

from arena.errors import InputError
from arena.model.match import Scoreline
from arena.model.rows import Meeting
from arena.ratings.race import BaselineRace, BestRace, Gap
from arena.ratings.sequential import PairedTest
from arena.ratings.skill.updates import TIE
from arena.scheduling.gauntlet import GauntletPlan
from arena.store.packing import fingerprints
from arena.store.tournament import StoredTournament
from arena.tournament.repetition import repeats


@dataclass
class CandidateTotals:
    """What one candidate, or the baseline, has done in the rounds that are judged."""

    boards: int = 0
    total: float = 0.0
    games: int = 0
    distinct: set[int] = field(default_factory=set)
    forfeit: str | None = None
    """Why it forfeited, if it did."""


@dataclass
class _Rivalry:
    """One candidate's boards with one bot of the field."""

    test: PairedTest
    wins: int = 0
    losses: int = 0


class Verdicts:
    """Takes whole rounds in order, so that no verdict depends on which worker was faster."""

    def __init__(self, stored: StoredTournament) -> None:
        if not isinstance(stored.plan, GauntletPlan):
            raise InputError(f"Tournament {stored.number} is not a gauntlet.")
        self.stored = stored
        self.plan = stored.plan
        self.terms = terms = self.plan.terms
        self.round = 0
        """The first that is not judged."""
        self.void = 0
        self.showings = [CandidateTotals() for _ in range(terms.candidates + terms.baseline)]
        self.race = (
            BaselineRace(terms.candidates, terms.margin, terms.min_boards)
            if terms.baseline
            else BestRace(terms.candidates, terms.margin, dropping=terms.best)
        )
        self._rivalries: dict[tuple[int, int], _Rivalry] = defaultdict(
            lambda: _Rivalry(PairedTest(terms.margin))
        )

    @classmethod
    def so_far(cls, stored: StoredTournament) -> "Verdicts":
        """The verdicts after every whole round that is stored."""
        verdicts = cls(stored)
        verdicts.catch_up()
        return verdicts

    @property
    def baseline(self) -> CandidateTotals | None:
        return self.showings[-1] if self.terms.baseline else None

    def playing(self) -> list[int]:
        """The entrants that have a match in the next round. There are none once it is over."""
        race = self.race
        if not race.running or (self.baseline and self.baseline.forfeit):
            return []
        if isinstance(race, BestRace) and (
            race.is_decided() or all(map(self.repeats, race.running))
        ):
            return []
        return [*sorted(race.running), *range(self.terms.candidates, self.terms.round_size)]

    def catch_up(self, awaited: Container[int] = ()) -> None:
        """Judge each round that is whole. A void match that is `awaited` is being played again."""
        size = self.terms.round_size
        while playing := self.playing():
            first = self.round * size
            lines = {line.match: line for line in self.stored.scorelines(first, size)}
            if any(first + e not in lines or first + e in awaited for e in playing):
                return
            self._judge({entrant: lines[first + entrant] for entrant in playing})
            self.round += 1

    def _judge(self, lines: Mapping[int, Scoreline]) -> None:
        race, baseline = self.race, self.terms.candidates
        played = {entrant: line for entrant, line in lines.items() if line.scores}
        self.void += len(lines) - len(played)
        for entrant, line in played.items():
            self._count(entrant, line)
        race.running -= {entrant for entrant in played if self.showings[entrant].forfeit}
        scores = {c: _column(played[c], 0) for c in played if c in race.running}
        if isinstance(race, BestRace):
            if scores.keys() == race.running:
                race.add(scores)
        elif not self.showings[baseline].forfeit:
            if self.terms.head_to_head:
                race.add(scores, {c: _column(played[c], 1) for c in scores})
            elif baseline in played:
                race.add(scores, dict.fromkeys(scores, _column(played[baseline], 0)))
            race.running -= {each for each in race.running if self.repeats(each)}

    def _count(self, entrant: int, line: Scoreline) -> None:
        showing = self.showings[entrant]
        if self.baseline and self.terms.head_to_head and line.forfeited[1]:
            self.baseline.forfeit = self._why_forfeited(line, 1)
        if line.forfeited[0]:
            showing.forfeit = self._why_forfeited(line, 0)
            return
        own, games = _column(line, 0), self.stored.games(line.match)
        showing.boards += len(own)
        showing.total += sum(own)
        showing.games += len(games)
        showing.distinct.update(fingerprints(line.table, games))
        for rival in set(line.table[1:]):
            seats = [p for p, it in enumerate(line.table) if it == rival and not line.forfeited[p]]
            theirs = [fmean(board[p] for p in seats) for board in line.scores] if seats else []
            if theirs:
                rivalry = self._rivalries[entrant, rival]
                rivalry.test.add(own, theirs)
                rivalry.wins += sum(a > b + TIE for a, b in zip(own, theirs, strict=True))
                rivalry.losses += sum(b > a + TIE for a, b in zip(own, theirs, strict=True))

    def _why_forfeited(self, line: Scoreline, position: int) -> str:
        faults = (record for _, record in self.stored.faults.read(self.plan, match=line.match))
        fault = next(fault for fault in faults if fault.forfeit and fault.position == position)
        return f"forfeited ({fault.kind}). {fault.detail}"

    def repeats(self, candidate: int) -> bool:
        """Whether most of the games that its figures rest on are the same ones."""
        showings = [
            self.showings[candidate],
            *self.showings[self.terms.candidates : self.terms.round_size],
        ]
        return all(repeats(self.plan.game, it.games, len(it.distinct)) for it in showings)

    def gap(self, candidate: int) -> Gap:
        """From the baseline, or else from the leader."""
        gap = self.race.gap(candidate)
        if self.showings[candidate].forfeit:
            return gap._replace(verdict="worse")
        if gap.verdict in ("equal", "undecided") and self.repeats(candidate):
            return Gap(gap.difference)  # One game, however often it is drawn, proves no equality.
        return gap

    def ending(self) -> str:
        """Why it is over, or "time" if it is not: see GauntletResult."""
        race = self.race
        if self.playing():
            return "time"
        if self.baseline:
            return "forfeits" if self.baseline.forfeit else "decided"
        if not race.running:
            return "forfeits"
        if self.terms.best and len(race.running) == 1:
            return "one left"
        return "repeats" if all(map(self.repeats, race.running)) else "within margin"

    def meetings(self) -> list[Meeting]:
        """Each candidate's lead over each bot of the field."""
        return [
            Meeting(
                bot=self.plan.name(entrant),
                opponent=self.plan.name(rival),
                boards=it.test.boards,
                wins=it.wins,
                ties=it.test.boards - it.wins - it.losses,
                losses=it.losses,
                difference=it.test.difference,
                low=it.test.low,
                high=it.test.high,
                forfeits=int(bool(self.showings[entrant].forfeit)),
            )
            for (entrant, rival), it in sorted(self._rivalries.items())
        ]


def _column(line: Scoreline, position: int) -> list[float]:
    return [board[position] for board in line.scores]
