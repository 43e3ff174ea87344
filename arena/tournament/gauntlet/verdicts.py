"""Works out a gauntlet's verdicts from its stored matches."""

from collections import defaultdict
from collections.abc import Collection, Container, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean

from arena.errors import InputError
from arena.model.match import Scoreline
from arena.model.rows import Meeting
from arena.ratings.race import BaselineRace, BestRace, Gap
from arena.ratings.sequential import PairedTest, ScoreWithForfeit
from arena.ratings.skill.updates import TIE
from arena.scheduling.gauntlet import GauntletPlan
from arena.store.packing import fingerprints
from arena.store.tournament import StoredTournament
from arena.tournament.gauntlet.disqualified import disqualified
from arena.tournament.repetition import repeats


@dataclass
class CandidateTotals:
    """What one candidate, or the baseline, has done in the rounds that are judged."""

    boards: int = 0
    total: float = 0.0
    """The sum of its scores on those boards."""
    games: int = 0
    distinct: set[int] = field(default_factory=set)
    """The fingerprints of its games."""
    forfeit: str | None = None
    """Why it forfeited, if it did."""


@dataclass
class _Rivalry:
    """One candidate's boards with one bot of the field."""

    test: PairedTest
    wins: int = 0
    losses: int = 0

    def add(self, own: list[float], theirs: list[float]) -> None:
        """Add the two bots' scores on the boards of one match."""
        self.test.add(own, theirs)
        for own_score, their_score in zip(own, theirs, strict=True):
            if own_score > their_score + TIE:
                self.wins += 1
            elif their_score > own_score + TIE:
                self.losses += 1


class Verdicts:
    """The state of a gauntlet's comparisons, after the rounds that it has judged.

    It judges whole rounds in order, so that no verdict depends on which worker was faster. In every
    match, the candidate or baseline whose match it is has position 0.
    """

    def __init__(self, stored: StoredTournament, without: Collection[int] = ()) -> None:
        """Begin before round 0. The candidates, or the baseline, in `without` take no part."""
        if not isinstance(stored.plan, GauntletPlan):
            raise InputError(f"Tournament {stored.number} is not a gauntlet.")
        self.stored = stored
        self.plan = stored.plan
        self.terms = terms = self.plan.terms
        self.round = 0
        """The first round that is not judged yet."""
        self.void = 0
        """How many matches of the judged rounds were void."""
        compared = terms.candidates + 1 if terms.baseline else terms.candidates
        self.totals = [CandidateTotals() for _ in range(compared)]
        """By entrant: the totals of each candidate, and then those of any baseline."""
        self.baseline = self.totals[-1] if terms.baseline else None
        """The baseline's totals. None if candidates are compared with the leader."""
        if terms.candidates in without:
            self.baseline = None
        twins = {pair for group in terms.twins for pair in combinations(group, 2)}
        self.race: BaselineRace | BestRace
        if self.baseline:
            self.race = BaselineRace(terms.candidates, terms.margin, terms.min_boards, twins)
        else:
            self.race = BestRace(
                terms.candidates,
                terms.margin,
                dropping=terms.best or terms.baseline,
                min_boards=terms.min_boards,
                twins=twins,
            )
        self.race.running -= set(without)
        self._was_over = False
        """Whether the gauntlet had ended, before the bot that all were measured from was hidden."""
        self._rounds_played = 0
        """How many rounds were judged before that."""
        self._has_unproven_best = False
        self._rivalries: dict[tuple[int, int], _Rivalry] = defaultdict(
            lambda: _Rivalry(PairedTest(terms.margin))
        )

    @classmethod
    def so_far(cls, stored: StoredTournament, awaited: Container[int] = ()) -> "Verdicts":
        """The verdicts after every whole round that is stored. For `awaited`, see `catch_up`.

        A gauntlet that has ended keeps its verdicts, unless they are measured from a bot that is
        disqualified. Otherwise it is judged as if the disqualified had never entered.
        """
        of_all = cls(stored)
        of_all.catch_up(awaited)
        hidden = disqualified(stored)
        is_over = not of_all.playing()
        if not hidden or (is_over and of_all.yardstick() not in hidden):
            return of_all
        of_the_rest = cls(stored, without=hidden)
        of_the_rest.catch_up(awaited)
        of_the_rest._was_over = is_over
        of_the_rest._rounds_played = of_all.round
        return of_the_rest

    @classmethod
    def to_show(cls, stored: StoredTournament) -> "Verdicts":
        """The verdicts for a reader. If the winner is disqualified, the next takes its place."""
        verdicts = cls.so_far(stored)
        # A candidate that only the hidden bot had beaten is back, but has no later matches.
        if verdicts.playing() and (verdicts._was_over or verdicts.round < verdicts._rounds_played):
            verdicts._judge_what_is_left()
            verdicts._has_unproven_best = verdicts._was_over
        return verdicts

    def _judge_what_is_left(self) -> None:
        """Find the leader by the stored matches, although they stop sooner for some candidates."""
        while (leader := self.yardstick()) is not None:
            lines = self._lines_of_round(self.playing())
            if leader not in lines or len(lines) < 2:
                break
            self.race.running &= lines.keys()
            self._judge(lines)

    def yardstick(self) -> int | None:
        """The entrant that the candidates are measured from: the baseline, or else the leader."""
        return self.race.leader() if isinstance(self.race, BestRace) else self.terms.candidates

    def playing(self) -> list[int]:
        """The entrants that have a match in the next round. There are none once it is over."""
        race = self.race
        if not race.running or (self.baseline and self.baseline.forfeit):
            return []
        if isinstance(race, BestRace) and (
            race.is_decided() or all(map(self.repeats, race.running))
        ):
            return []
        return [*sorted(race.running), *self._baseline_with_matches()]

    def _baseline_with_matches(self) -> range:
        """The baseline's number if it has matches of its own, and otherwise nothing."""
        return range(self.terms.candidates, self.terms.round_size if self.baseline else 0)

    def catch_up(self, awaited: Container[int] = ()) -> None:
        """Judge each round that is whole. A void match that is `awaited` is being played again."""
        while playing := self.playing():
            lines = self._lines_of_round(playing)
            if len(lines) < len(playing) or any(line.match in awaited for line in lines.values()):
                return
            self._judge(lines)

    def _lines_of_round(self, entrants: Container[int]) -> dict[int, Scoreline]:
        """By entrant: the matches that those entrants have played in the next round to judge."""
        size = self.terms.round_size
        first = self.round * size
        lines = self.stored.scorelines(first, size)
        return {line.match - first: line for line in lines if line.match - first in entrants}

    def _judge(self, lines: Mapping[int, Scoreline]) -> None:
        """Add one round to the race. `lines` has the match of each entrant that played in it."""
        self.round += 1
        race = self.race
        baseline = self.terms.candidates  # It is numbered next after the candidates.
        played = {entrant: line for entrant, line in lines.items() if line.scores}
        self.void += len(lines) - len(played)
        for entrant, line in played.items():
            self._count(entrant, line)
        race.running -= {entrant for entrant in played if self.totals[entrant].forfeit}
        scores = {
            candidate: _scores_at(line, position=0)
            for candidate, line in played.items()
            if candidate in race.running
        }
        if isinstance(race, BestRace):
            # All are compared with all, so one void match costs the whole round.
            if scores.keys() == race.running:
                race.add(scores)
        elif not self.totals[baseline].forfeit:
            if self.terms.head_to_head:
                baseline_scores = {
                    candidate: _scores_at(played[candidate], position=1) for candidate in scores
                }
                race.add(scores, baseline_scores)
            elif baseline in played:
                race.add(scores, dict.fromkeys(scores, _scores_at(played[baseline], position=0)))
            race.running -= {candidate for candidate in race.running if self.repeats(candidate)}

    def _count(self, entrant: int, line: Scoreline) -> None:
        """Add an entrant's own match to its totals, and to its record against each rival."""
        totals = self.totals[entrant]
        if self.baseline and self.terms.head_to_head and line.forfeited[1]:
            self.baseline.forfeit = self._why_forfeited(line, position=1)
        if line.forfeited[0]:
            totals.forfeit = self._why_forfeited(line, position=0)
            return
        own = _scores_at(line, position=0)
        games = self.stored.games(line.match)
        totals.boards += len(own)
        totals.total += sum(own)
        totals.games += len(games)
        totals.distinct.update(fingerprints(line.table, games))
        for rival in set(line.table[1:]):
            # A rival may fill several positions. Its score is the mean of those not forfeited.
            positions = [
                position
                for position, seated in enumerate(line.table)
                if seated == rival and not line.forfeited[position]
            ]
            if positions:
                theirs = [fmean(board[position] for position in positions) for board in line.scores]
                self._rivalries[entrant, rival].add(own, theirs)

    def _why_forfeited(self, line: Scoreline, position: int) -> str:
        faults = (record for _, record in self.stored.faults.read(self.plan, match=line.match))
        fault = next(fault for fault in faults if fault.forfeit and fault.position == position)
        return f"forfeited ({fault.kind}). {fault.detail}"

    def repeats(self, candidate: int) -> bool:
        """Whether the candidate's games mostly repeat, and those of any baseline's matches too."""
        compared = [self.totals[entrant] for entrant in (candidate, *self._baseline_with_matches())]
        return all(
            repeats(self.plan.game, totals.games, len(totals.distinct)) for totals in compared
        )

    def gap(self, candidate: int) -> Gap:
        """The candidate's lead over the baseline, or else over the leader, and its verdict."""
        gap = self.race.gap(candidate)
        if self.totals[candidate].forfeit:
            return gap._replace(verdict="worse")
        if self._has_unproven_best and candidate == self.yardstick():
            return gap._replace(verdict="best")
        if gap.verdict in ("equal", "undecided") and self.repeats(candidate) and not gap.is_twin:
            return Gap(gap.difference)  # One game, however often it is drawn, proves no equality.
        return gap

    def ending(self) -> str:
        """Why it is over, or "time" if it is not: see GauntletResult."""
        race = self.race
        if self._has_unproven_best:
            return "disqualified"
        if self.playing():
            return "time"
        if self.baseline:
            return "forfeits" if self.baseline.forfeit else "decided"
        if not race.running:
            return "forfeits"
        if isinstance(race, BestRace) and race.is_decided() and len(race.running) == 1:
            return "one left"
        return "repeats" if all(map(self.repeats, race.running)) else "within margin"

    def meetings(self) -> list[Meeting]:
        """Each candidate's lead over each bot of the field."""
        return [
            Meeting(
                bot=self.plan.name(entrant),
                opponent=self.plan.name(rival),
                boards=rivalry.test.boards,
                wins=rivalry.wins,
                ties=rivalry.test.boards - rivalry.wins - rivalry.losses,
                losses=rivalry.losses,
                difference=rivalry.test.difference,
                low=rivalry.test.low,
                high=rivalry.test.high,
                forfeits=1 if self.totals[entrant].forfeit else 0,
            )
            for (entrant, rival), rivalry in sorted(self._rivalries.items())
        ]


def _scores_at(line: Scoreline, position: int) -> list[float]:
    """The score of the bot at that position, on each board of the match."""
    scores = [board[position] for board in line.scores]
    for board, counts in enumerate(line.forfeited_games):
        if counts[position]:
            scores[board] = ScoreWithForfeit(scores[board])
    return scores
