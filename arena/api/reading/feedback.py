"""Writes, for each bot, a folder to send to its author, with nothing of anyone else's."""

import logging
import re
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from arena.api.folder import LeagueFolder
from arena.api.reading.entrant import log_rows, stats_row
from arena.api.reading.fault_file import SUFFIX, FaultFile
from arena.api.reading.replays import load_game
from arena.api.reading.results import Results
from arena.errors import ArenaError, InputError
from arena.model.faults import FaultRecord
from arena.model.rows import Fault
from arena.reports import layouts
from arena.reports.faults import describe_stored_fault
from arena.reports.tables import Format, render
from arena.store.authors import Authors
from arena.store.roster import Roster
from arena.store.tournament import StoredTournament
from arena.tournament.all_kinds import KINDS, rated_tournaments

MOST_FAULTS = 50
"""The newest of a bot's faults, for which it gets a file each."""
_SUMMARY, _LOG = "feedback.txt", "log.txt"
_HEADING = "Feedback on "

Files = Iterator[tuple[str, str]]
_FaultsWithRecords = list[tuple[Fault, FaultRecord]]


def write_feedback(folder: LeagueFolder, tournament: int | None, out: Path) -> list[Path]:
    """Returns the folders. There need be no tournament yet: a refusal is feedback too."""
    with folder.database() as database:
        played = bool(rated_tournaments(database))
        authors, newest = Authors(database).by_bot(), {v.name: v for v in Roster(database).newest()}
    results = Results(folder, tournament) if played or tournament else None
    with folder.tournament(results.tournament) if results else nullcontext() as stored:
        standings = _standings(results) if results else {}
        entrants = stored.plan.entrants if stored else ()
        numbers = {it.name: number for number, it in enumerate(entrants) if it.version}
        names = sorted({*authors, *numbers, *(name for name, it in newest.items() if it.active)})
        places = {name: out / _folder_name(name) for name in names}
        for place in places.values():
            _check_free(place)
        for name, place in places.items():
            parts = [f"{_HEADING}{name}"]
            if name in authors and authors[name].error:
                parts.append(f"The latest entry was refused. {authors[name].error}")
            elif name not in newest:
                parts.append("No entry has been received.")
            if name in newest and newest[name].disqualified:
                parts.append("It is disqualified.")
            files = {}
            if stored and name in numbers:
                number = numbers[name]
                faults = stored.faults.read(stored.plan, number)[-MOST_FAULTS:]
                parts += [standings.get(name, ""), *_results(stored, number, faults)]
                files = dict(_attachments(stored, number, faults))
            elif name in newest:
                parts.append(f"Version {newest[name].version} is entered, and has not played yet.")
            _write(place, {_SUMMARY: "\n\n".join(filter(None, parts)) + "\n", **files})
    return list(places.values())


def _standings(results: Results) -> dict[str, str]:
    """By bot: its own line of the table, as text."""
    status = results.status()
    heading = f"Tournament {status.tournament}{f' ({status.title})' * bool(status.title)}"
    heading += f", {status.game}, {status.bots} bots:\n\n"
    if not KINDS[status.kind].is_rated:
        it = results.gauntlet()
        return {
            row.bot: heading
            + render(layouts.gauntlet(replace(it, candidates=(row,))), Format.TABLE)
            for row in it.candidates
        }
    return {
        row.bot: heading + render(layouts.leaderboard([row], status.unit), Format.TABLE)
        for row in results.leaderboard()
    }


def _results(stored: StoredTournament, number: int, faults: _FaultsWithRecords) -> Iterator[str]:
    try:
        game = load_game(stored)
    except ArenaError:
        game = None
    stats = stats_row(stored, game, number)
    yield render(layouts.stats(stats), Format.TABLE)
    if len(faults) < sum(stats.faults.values()):
        yield f"These are its newest {len(faults)} faults."
    for fault, _ in faults:
        command = f"arena debug {fault.id}{SUFFIX} YOUR_BOT"
        yield f"{describe_stored_fault(fault)}\n  Reproduce it, in this folder: {command}"


def _attachments(stored: StoredTournament, number: int, faults: _FaultsWithRecords) -> Files:
    if logs := log_rows(stored, number):
        yield _LOG, layouts.log_text(logs) + "\n"
    for fault, record in faults:
        try:
            yield fault.id + SUFFIX, FaultFile.of(stored, fault, record).text()
        except ArenaError as error:
            logging.getLogger(__name__).warning("%s gets no fault files. %s", fault.bot, error)
            return


def _folder_name(bot: str) -> str:
    """The bot's name, with what a file's name cannot hold written as in a URL."""
    name = re.sub(r'[%/\\:*?"<>|]|^\.|\.$', lambda it: f"%{ord(it[0]):02X}", bot)
    if len(name.encode()) > 200:
        name = (
            name.encode()[:180].decode(errors="ignore") + "-" + sha256(bot.encode()).hexdigest()[:8]
        )
    return name


def _check_free(place: Path) -> None:
    """A folder is ours if it is empty or has our summary. One of the bots' sources is not."""
    summary = place / _SUMMARY
    ours = summary.is_file() and summary.read_bytes().startswith(_HEADING.encode())
    taken = place.is_symlink() or (place.exists() and (place.is_file() or any(place.iterdir())))
    if taken and not ours:
        raise InputError(f"{place} is in the way, and is not feedback. Choose another --out.")


def _write(place: Path, files: dict[str, str]) -> None:
    place.mkdir(parents=True, exist_ok=True)
    for stale in [*place.glob(f"[0-9]*.[0-9]*{SUFFIX}"), place / _LOG]:
        stale.unlink(missing_ok=True)
    for name, text in files.items():
        (place / name).write_text(text, "utf-8", "backslashreplace")
