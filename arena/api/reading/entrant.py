"""Finds one entrant of a stored tournament, and reads what is kept of it."""

from contextlib import suppress

from arena.api.folder import LeagueFolder
from arena.api.resolve import BotRef, find_name
from arena.errors import InputError, suggest
from arena.games import Game
from arena.model.move_times import quantile
from arena.model.rows import Log, Stats
from arena.store.tournament import StoredTournament, tournaments_of
from arena.text import printable, tidy_text
from arena.tournament.all_kinds import kind_of
from arena.units import milliseconds

_QUANTILES = {"median": 0.5, "p90": 0.9, "p99": 0.99, "max": 1.0}
_VERSIONS_NAMED = 5
"""How many of a bot's versions an error message lists."""


def find_entrant(folder: LeagueFolder, stored: StoredTournament, bot: BotRef) -> int:
    """The number of the entrant that a user means by `bot`. A house bot's is negative.

    A name without a version means the bot's newest version in the tournament.
    """
    plan = stored.plan
    text = tidy_text(str(bot))
    labels = [plan.name(number) for number in range(len(plan.entrants))]
    if labels.count(text) == 1:
        return labels.index(text)
    house_bots = {plan.name(number): number for number in range(1 - plan.table_size, 0)}
    if text in house_bots:
        return house_bots[text]
    names = [entrant.name for entrant in plan.entrants]
    try:
        name, version = find_name(folder, bot, names)
    except InputError:
        with suppress(InputError):
            text = find_name(folder, bot, [known.name for known in folder.bots()])[0]
        raise _not_in_tournament(folder, stored, text) or InputError(
            f"There is no bot {text!r} here. {suggest(text, labels)}"
        ) from None
    numbers = [number for number, entrant in enumerate(plan.entrants) if entrant.name == name]
    fitting = [number for number in numbers if version in (None, plan.entrants[number].version)]
    if not kind_of(stored).is_rated and len(fitting) > 1:
        raise InputError(f"{name} has several variants here. {suggest('', labels)}")
    if not fitting:
        newest = numbers[-_VERSIONS_NAMED:]
        versions = ", ".join(f"{name}@{plan.entrants[number].version}" for number in newest)
        raise InputError(
            f"Tournament {stored.number} has {versions}, not {bot}."
            " See `arena tournaments`, and choose another with --tournament."
        )
    return max(fitting, key=lambda number: plan.entrants[number].version)


def find_entrants(folder: LeagueFolder, stored: StoredTournament, bot: BotRef) -> set[int]:
    """As `find_entrant`, but a name without a version means all of that bot's versions."""
    number = find_entrant(folder, stored, bot)
    name = stored.plan.entrant(number).name
    if tidy_text(str(bot)) == name and kind_of(stored).is_rated:
        return {number, *stored.entrants.versions_of(name).values()}
    return {number}


def _not_in_tournament(
    folder: LeagueFolder, stored: StoredTournament, name: str
) -> InputError | None:
    """The error for a bot of the league that is not in this tournament. None for any other name."""
    missing = f"{name} is not in tournament {stored.number}"
    if numbers := tournaments_of(stored.database, name):
        return InputError(f"{missing}. It played in another: add --tournament {numbers[-1]}")
    if name in [version.name for version in folder.bots()]:
        return InputError(f"{missing}, nor in any other yet. It plays in the next: arena run")
    return None


def log_rows(stored: StoredTournament, number: int) -> list[Log]:
    """What the entrant printed, leg by leg."""
    return [
        Log(match + 1, leg + 1, printable(output.decode(errors="replace")))
        for match, leg, output in stored.logs.read(number)
    ]


def stats_row(stored: StoredTournament, game: Game | None, number: int) -> Stats:
    """The entrant's statistics. Without `game`, the game's own figures are left out."""
    totals = stored.entrants.totals_of(number)
    times, tally, fault_kinds, spent = stored.entrants.habits(number)
    elapsed = spent.starting + spent.moving
    return Stats(
        bot=stored.plan.name(number),
        version=stored.plan.entrants[number].version,
        matches=totals.matches,
        moves=times.total(),
        move_ms={key: milliseconds(quantile(times, share)) for key, share in _QUANTILES.items()},
        faults=dict(fault_kinds),
        forfeits=totals.forfeits,
        forfeited_games=stored.entrants.forfeited_games(number),
        figures=dict(game.figures(tally)) if game and tally else {},
        start_ms=milliseconds(spent.starting / spent.legs if spent.legs else None),
        elapsed_ms=milliseconds(elapsed / totals.matches if spent.legs else None),
        start_charged_ms=milliseconds(
            spent.start_charged / spent.legs_charged if spent.legs_charged else None
        ),
        **totals.of_calls.as_row(),
    )
