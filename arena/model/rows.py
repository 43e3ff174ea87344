"""The values that results are read as. Their fields are the keys of the JSON formats.

Matches, legs and boards count from 1; seats count from 0, as bots see them.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from arena.errors import InputError, suggest
from arena.model.faults import FaultKind

RankBy = Literal["rating", "payoff"]
_REQUIREMENTS = ("better", "not-worse")


@dataclass(frozen=True)
class Status:
    """What a tournament is, and how far it has got."""

    tournament: int
    """Its number in the league."""
    state: str
    """One of "running", "unfinished" and "finished"."""
    game: str
    players: int
    """The seats at a table."""
    unit: str
    """What payoffs are counted per, such as "hand"."""
    bots: int
    """How many bots take part."""
    started: str
    """When it started, in ISO 8601."""
    matches_done: int
    """The matches that have ended, void ones included."""
    matches_planned: int
    matches_void: int
    """The matches that failed to give a result, and do not count."""
    matches_short_handed: int
    """The matches in which fewer than two bots played to the end."""
    kind: str = "round robin"
    """One of "round robin", "rolling" and "gauntlet"."""
    title: str = ""
    games: int = 0
    """How many games have been played."""
    distinct_games: int = 0
    """How many of those differ from each other in their bots, moves or payoffs."""
    repeats: bool = False
    """Whether most games repeat an earlier one, so that the figures look surer than they are."""
    updating: bool = False
    """Whether a rolling tournament's leaderboard still shows the figures from before its latest
    matches, or from before a change in who is ranked."""
    deals: str = "duplicate"
    """It is "duplicate" if every leg of a board has one deal, and "fresh" if each has its own."""
    forfeit: str = "match"
    """What a forfeit costs a bot: its whole "match", or only the "game" in which it fails."""
    sides: tuple[tuple[int, ...], ...] = ()
    """In a partnership game, the seats of each side."""
    partners: str | None = None
    """With `sides`: "same" if one bot fills a side, and "mixed" if each seat has its own."""
    tied_seats: tuple[tuple[int, ...], ...] = ()
    """Without `sides`, if some seats always tie: all the seats, in the groups that do."""


@dataclass(frozen=True)
class Standing:
    """One bot's row of the leaderboard. A figure with too little data behind it is None."""

    rank: int
    """1 for the best. Bots may share a rank."""
    bot: str
    version: int
    rating: float
    """`mu` - 3 `sigma`: a cautious estimate of its skill."""
    mu: float
    """TrueSkill's estimate of its skill."""
    sigma: float
    """The standard deviation of that estimate."""
    payoff: float | None
    """Its estimated payoff per unit, such as per hand, against this field."""
    payoff_low: float | None
    payoff_high: float | None
    """With `payoff_low`, the payoff's 95% interval."""
    rank_low: int | None
    rank_high: int | None
    """With `rank_low`, the range of ranks that the payoffs allow. `rank_low` is the better."""
    boards: int
    """How many boards it has played."""
    faults: int
    forfeits: int
    """How many matches it forfeited."""
    no_interval: str | None = None
    """Why the payoff has no interval, if it has none."""
    matches: int = 0
    provisional: bool = False
    """In a rolling tournament: whether it has too few matches to be ranked firmly."""
    current: bool = True
    """False for a version that a rolling tournament has replaced."""
    author: str | None = None
    id: str | None = None
    """The author's id in their course."""
    calls: int = 0
    """How many calls it made to language models."""
    input_tokens: int = 0
    output_tokens: int = 0
    call_ms: float | None = None
    """The mean real time for which it waited for a call. None if it made none."""


@dataclass(frozen=True)
class Leaderboard:
    """The standings, best first, with how they are ordered."""

    rows: tuple[Standing, ...]
    rank_by: RankBy
    """Whether the rows are ordered by "rating" or by "payoff"."""
    disagreement: tuple[str, str] | None
    """Two bots, if there are any, of which the first has the higher rating although the second
    surely has the higher payoff.
    """


@dataclass(frozen=True)
class Meeting:
    """How `bot` did against `opponent`, on the boards that they shared."""

    bot: str
    opponent: str
    boards: int
    wins: int
    """The boards on which `bot` had the higher payoff, or only `opponent` forfeited."""
    ties: int
    losses: int
    difference: float | None
    """Its mean lead in payoff, per unit."""
    low: float | None = None
    high: float | None = None
    """With `low`, the lead's 95% interval."""
    forfeits: int = 0
    """How many of their matches `bot` forfeited."""


@dataclass(frozen=True)
class Fault:
    """One error that a bot made, and where it made it."""

    id: str
    """The match and the fault's number within it, such as "12.1". `arena debug` takes it."""
    bot: str
    kind: str
    """A FaultKind: illegal, invalid, error, protocol, timeout, crash, memory, start or ejected."""
    match: int
    leg: int
    board: int
    place: str
    """Where the game stood, in the game's own words, such as "hand 7"."""
    forfeit: bool
    """Whether it cost the bot the match."""
    detail: str
    """What went wrong, such as a traceback."""
    wall_ms: float | None
    """The real time of an answer that came too late. None for other faults, as are the next two."""
    cpu_ms: float | None
    """The processor time that the bot used for that answer."""
    wait_ms: float | None
    """The time for which it waited for a core, summed over its threads."""
    version: int = 0
    move: int | None = None
    """How many actions its game had had before it. None unless the bot was being asked to move."""
    answer: str = ""
    """An illegal or invalid action, as short text."""
    partner: int | None = None
    """If the bot filled a side: 1 if its lowest seat was at fault, 2 if the next was, and so on."""

    @property
    def cost(self) -> str:
        """What it cost the bot, as a word: "forfeit", "strike" or the game's own "penalty"."""
        if self.forfeit:
            return "forfeit"
        return "penalty" if self.kind == FaultKind.INVALID else "strike"


@dataclass(frozen=True)
class Stats:
    """How one bot behaved over a tournament: its speed, its faults and the game's own figures."""

    bot: str
    version: int
    matches: int
    moves: int
    move_ms: Mapping[str, float | None]
    """Its move times, under the keys "median", "p90", "p99" and "max"."""
    faults: Mapping[str, int]
    """How many faults it made of each kind."""
    forfeits: int
    """How many matches it forfeited."""
    figures: Mapping[str, float | None]
    """The figures that the game works out about its play, by label."""
    start_ms: float | None = None
    """The mean real time that it took to start and get ready for a leg."""
    elapsed_ms: float | None = None
    """The mean real time of its starts and moves in a match, whatever its clock was charged."""
    start_charged_ms: float | None = None
    """The mean start time that it was charged for a leg, which is what the limit applies to."""
    forfeited_games: int = 0
    """How many games it forfeited, where a forfeit costs only its game."""
    calls: int = 0
    """How many calls it made to language models."""
    input_tokens: int = 0
    output_tokens: int = 0
    call_ms: float | None = None
    """The mean real time for which it waited for a call. None if it made none."""


@dataclass(frozen=True)
class Log:
    """What a bot printed during one leg."""

    match: int
    leg: int
    output: str


@dataclass(frozen=True)
class GameRecord:
    """One game: who played it, what happened in it, and its payoffs."""

    match: int
    leg: int
    board: int
    bots: tuple[str, ...]
    """The bot in each seat."""
    payoffs: tuple[float, ...]
    """By seat, for the whole game."""
    record: Any
    """What happened, as plain data in a form that the game chooses."""
    opening: int = 0
    """How many of its first moves were drawn at random."""
    forfeited: tuple[int, ...] = ()
    """The seats that forfeited this game alone. `payoffs` then differ from those in `record`."""
    calls: tuple[int, ...] = ()
    """By seat: the calls to language models. Empty if there were none, as are the next two."""
    input_tokens: tuple[int, ...] = ()
    output_tokens: tuple[int, ...] = ()


@dataclass(frozen=True)
class Submitted:
    """A bot of the league, at its newest version."""

    bot: str
    version: int
    active: bool
    """False if it is retired or disqualified."""
    hash: str
    """The hash of its files."""
    source: str
    """The path, or `sample:NAME`, that it was submitted from."""
    submitted: str
    """When it was submitted, in ISO 8601."""
    params: Mapping[str, Any] = field(default_factory=dict)
    disqualified: bool = False


@dataclass(frozen=True)
class GameInfo:
    """A game that can be played, with the numbers of players and the options that it takes."""

    game: str
    """Its name."""
    summary: str
    min_players: int
    max_players: int
    options: tuple[Mapping[str, Any], ...]
    """Each has a name, a default, a help text, and perhaps choices, a minimum and a maximum."""


@dataclass(frozen=True)
class Duel:
    """How A compares with B. `difference` is A's payoff minus B's, per `unit`."""

    verdict: str
    """What A is, compared with B: "better", "worse", "equal" or "undecided"."""
    difference: float | None
    low: float | None
    high: float | None
    """With `low`, the difference's 95% interval."""
    boards: int
    unit: str
    margin: float
    """A difference smaller than this counts as equal."""
    forfeit: str | None = None
    """Who forfeited and why, if that is what ended the duel."""
    field: tuple[str, ...] = ()
    """The bots that both played against. Empty if they played each other."""
    void: int = 0
    """Matches that failed to give a result, and do not count."""
    repeats: bool = False
    """Whether most games repeated an earlier one."""
    same_code: bool = False
    """Whether A and B have the same files and parameters, which makes them equal."""

    def meets(self, requirement: str) -> bool:
        """Whether the duel shows that A meets the requirement, "better" or "not-worse".

        A duel that was ended by a forfeit meets neither.
        """
        requirement = re.sub(r"[\s_]+", "-", requirement.strip().lower())
        if requirement not in _REQUIREMENTS:
            hint = suggest(requirement, _REQUIREMENTS)
            raise InputError(f"There is no requirement {requirement!r}. {hint}")
        if self.forfeit:
            return False
        if requirement == "better" or self.verdict in ("better", "worse"):
            return self.verdict == "better"
        return self.verdict == "equal" or (self.low is not None and self.low > -self.margin)


def duel_from_json(data: Mapping[str, Any]) -> Duel:
    """The Duel that was written as this JSON. Keys that a later release has added are ignored."""
    known = {field.name: data[field.name] for field in fields(Duel) if field.name in data}
    return Duel(**{**known, "field": tuple(data["field"])})


@dataclass(frozen=True)
class Candidate:
    """One candidate's row of a gauntlet's table. A figure that is not known is None."""

    bot: str
    params: Mapping[str, Any]
    author: str | None
    id: str | None
    """The author's id in their course."""
    payoff: float | None
    """Its mean payoff per unit."""
    difference: float | None
    """Its payoff minus the baseline's, or else minus the leader's, on the same boards."""
    low: float | None
    high: float | None
    """With `low`, the difference's interval."""
    verdict: str
    """One of "better", "worse", "equal" and "undecided", or "best"."""
    boards: int
    forfeits: int
    """1 if it forfeited a match, which ends its part in the gauntlet, and otherwise 0."""
    version: int
    """0 for a bot that is not one of the league's."""
    against: Mapping[str, float | None]
    """Its lead over each bot of the field."""
    forfeit: str | None
    """Why it forfeited, if it did."""
    repeats: bool
    """Whether most of the games behind its figures repeat an earlier one."""
    same_code: bool = False
    """Whether it has the files and parameters of the baseline, or else of the leader."""
    calls: int = 0
    """How many calls it made to language models."""
    input_tokens: int = 0
    output_tokens: int = 0
    call_ms: float | None = None
    """The mean real time for which it waited for a call. None if it made none."""


@dataclass(frozen=True)
class GauntletResult:
    """A gauntlet's table, and why the gauntlet ended."""

    candidates: tuple[Candidate, ...]
    """Best first."""
    ending: str
    """Why it ended.

    "decided": every candidate has its verdict against the baseline. "one left": all candidates but
    the best have dropped out. "within margin": none of those left can be more than the margin ahead
    of the leader. "repeats": the games repeat, so more would tell nothing. "forfeits": the baseline
    or every candidate forfeited. "disqualified": the winner or the baseline is disqualified, and
    the matches played do not settle which of the rest is best. "time": none of these has happened.
    """
    baseline: str | None
    """The bot that each candidate is compared with, if there is one."""
    baseline_forfeit: str | None
    """Why the baseline forfeited, if it did."""
    field: tuple[str, ...]
    """The bots that the candidates played against. Empty if they played the baseline itself."""
    unit: str
    """What payoffs are counted per, such as "hand"."""
    margin: float
    """A difference smaller than this counts as equal."""
    void: int
    """How many matches failed to give a result, and do not count."""
    tournament: int | None
    """Its number, if a league stores it."""


@dataclass(frozen=True)
class Author:
    """An author of the league, and their bot.

    A bot that was submitted for nobody has a row too, to show its alias. Its `author` is None.
    """

    author: str | None
    id: str | None
    """Their id in their course."""
    alias: str
    """The made-up name that stands for them where real names must not be shown."""
    bot: str | None
    """None while they have no entry."""
    version: int | None
    """The bot's newest version."""
    error: str | None
    """Why their latest entry was refused, if it was."""
    members: tuple[str, ...] = ()
    """The names of the people who sign in for them."""
    waiting: int = 0
    """How many of their uploads have not been tried yet."""


@dataclass(frozen=True)
class Decision:
    """One move that a seat had to choose: what its bot was sent, and what was played."""

    match: int
    leg: int
    board: int
    move: int
    """The number of its step in `arena replay`, from 1. Seats that move at once share one."""
    bot: str
    version: int
    seat: int
    view: Any
    """For a line bot, the text that it was sent since its last answer."""
    events: Any
    """Those that were announced since the seat's last decision."""
    legal: Any
    """The legal actions, or only examples if they are `open`. None for a line bot."""
    open: bool
    action: Any
    """For a line bot, the lines that it printed, or None if it failed to."""
    by_default: bool | None
    """Whether a fault chose the action, and not the bot. None if that is not known."""
    payoff: float
    """The seat's, for the whole game."""


@dataclass(frozen=True)
class SeatRecord:
    """One seat of one game. `payoff` is for the whole game, which holds `units` of `unit`."""

    match: int
    leg: int
    board: int
    seat: int
    bot: str
    version: int
    payoff: float
    unit: str
    units: int
    payoff_per_unit: float
    forfeited: bool
    """Whether the bot forfeited this game, or the whole match."""
    calls: int = 0
    """How many calls it made to language models in this game."""
    input_tokens: int = 0
    output_tokens: int = 0
    call_ms: float | None = None
    """The mean real time for which it waited for a call. None if it made none."""


@dataclass(frozen=True)
class Progress:
    """How far a run has got. A `progress` callback is given one a few times a second."""

    games_done: int
    """The games played, including those of matches that are still in play."""
    games_planned: int
    matches_done: int
    matches_planned: int
    seconds_left: float | None
    """An estimate. None while there is nothing to base one on."""
    starting_share: float = 0.0
    """The share of the matches' time that went on starting bots."""
    tokens: int = 0
    """The tokens that this run's bots have used through the gateway."""
    out_of_tokens: bool = False
    """True in the last report of a run that stops at `tokens_in_all`."""
