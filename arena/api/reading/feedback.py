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
from arena.api.reading.fault_file import MOVE_SUFFIX, SUFFIX, FaultFile
from arena.api.reading.losses import Loss, worst_losses
from arena.api.reading.replays import load_game
from arena.api.reading.results import Results
from arena.errors import ArenaError, InputError
from arena.model.faults import FaultRecord
from arena.model.rows import Fault
from arena.reports import layouts
from arena.reports.faults import describe_stored_fault
from arena.reports.tables import Format, render
from arena.store.authors import Authors
from arena.store.members import Members
from arena.store.roster import Roster
from arena.store.tournament import StoredTournament
from arena.tournament.all_kinds import KINDS, rated_tournaments

MOST_FAULTS = 50
"""How many of a bot's newest faults get a file each."""
_SUMMARY = "feedback.txt"
_LOG = "log.txt"
_LONGEST_NAME = 200
"""In bytes. A longer name is cut to `_SHORTENED_NAME`, and ends in a hash to keep it apart."""
_SHORTENED_NAME = 180
_HEADING = "Feedback on "

_FaultsWithRecords = list[tuple[Fault, FaultRecord]]


def write_feedback(folder: LeagueFolder, tournament: int | None, out: Path) -> list[Path]:
    """Write a folder for each bot within `out`, and return those folders.

    There need be no tournament yet: the reason why an entry was refused is feedback too.
    """
    with folder.database() as database:
        played = bool(rated_tournaments(database))
        authors = Authors(database).by_bot()
        in_groups = Authors(database).in_groups()
        members = {
            bot: [member.name for member in Members(database).of_author(author.number)]
            for bot, author in authors.items()
        }
        newest = {version.name: version for version in Roster(database).newest()}
    results = Results(folder, tournament) if played or tournament else None
    with folder.tournament(results.tournament) if results else nullcontext() as stored:
        lines = _leaderboard_lines(results) if results else {}
        numbers = _entrants_by_bot(stored) if stored else {}
        active = [name for name, version in newest.items() if version.active]
        names = sorted({*authors, *numbers, *active} - in_groups)
        bot_folders = {name: out / _folder_name(name) for name in names}
        for bot_folder in bot_folders.values():
            _check_free(bot_folder)
        for name, bot_folder in bot_folders.items():
            parts = [f"{_HEADING}{name}"]
            if name in authors and members[name] not in ([], [authors[name].name]):
                parts.append(f"Members: {', '.join(members[name])}")
            if name in authors and authors[name].error:
                parts.append(f"The latest entry was refused. {authors[name].error}")
            elif name not in newest:
                parts.append("No entry has been received.")
            if name in newest and newest[name].disqualified:
                parts.append("It is disqualified.")
            files: dict[str, str] = {}
            if stored and name in numbers:
                for number in numbers[name]:
                    faults = stored.faults.read(stored.plan, number)[-MOST_FAULTS:]
                    parts.append(lines.get(stored.plan.name(number)) or lines.get(name, ""))
                    parts += _stats_and_faults(stored, number, faults)
                    is_newest = number == numbers[name][-1]
                    files.update(_attachments(stored, number, faults, is_newest))
                    if is_newest and (losses := list(worst_losses(stored, number))):
                        parts.append(_about_losses(losses))
                        for loss in losses:
                            files.update(loss.files)
            elif name in newest:
                parts.append(f"Version {newest[name].version} is entered, and has not played yet.")
            _write(bot_folder, {_SUMMARY: "\n\n".join(filter(None, parts)) + "\n", **files})
    return list(bot_folders.values())


def _entrants_by_bot(stored: StoredTournament) -> dict[str, list[int]]:
    """For each of the league's bots: its newest entrant, after any others that played beside it."""
    in_field = stored.entrants.current()
    numbers: dict[str, list[int]] = {}
    for number, entrant in enumerate(stored.plan.entrants):
        if entrant.version:
            beside = [earlier for earlier in numbers.get(entrant.name, ()) if earlier in in_field]
            numbers[entrant.name] = [*beside, number]
    return numbers


def _leaderboard_lines(results: Results) -> dict[str, str]:
    """For each bot, a heading and its own line of the tournament's table, as text."""
    status = results.status()
    heading = f"Tournament {status.tournament}"
    if status.title:
        heading += f" ({status.title})"
    heading += f", {status.game}, {status.bots} bots:\n\n"
    if not KINDS[status.kind].is_rated:
        result = results.gauntlet()
        return {
            row.bot: heading
            + render(layouts.gauntlet(replace(result, candidates=(row,))), Format.TABLE)
            for row in result.candidates
        }
    return {
        row.bot: heading + render(layouts.leaderboard([row], status.unit), Format.TABLE)
        for row in results.leaderboard()
    }


def _stats_and_faults(
    stored: StoredTournament, number: int, faults: _FaultsWithRecords
) -> Iterator[str]:
    """Paragraphs of the summary: the entrant's statistics, and then each fault."""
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


def _attachments(
    stored: StoredTournament, number: int, faults: _FaultsWithRecords, is_newest: bool
) -> Iterator[tuple[str, str]]:
    """The name and the text of the entrant's log, and of each fault file."""
    if logs := log_rows(stored, number):
        version = stored.plan.entrants[number].version
        yield _LOG if is_newest else f"log@{version}.txt", layouts.log_text(logs) + "\n"
    for fault, record in faults:
        try:
            yield fault.id + SUFFIX, FaultFile.of(stored, fault, record).text()
        except ArenaError as error:
            logging.getLogger(__name__).warning("%s gets no fault files. %s", fault.bot, error)
            return


def _about_losses(losses: list[Loss]) -> str:
    lines = "".join(f"\n  {loss.summary}" for loss in losses)
    return f"Its worst losses, move by move, with what it printed:{lines}"


def _folder_name(bot: str) -> str:
    """The bot's name, with what a file's name cannot hold written as in a URL."""
    name = re.sub(r'[%/\\:*?"<>|]|^\.|\.$', lambda unsafe: f"%{ord(unsafe[0]):02X}", bot)
    if len(name.encode()) <= _LONGEST_NAME:
        return name
    beginning = name.encode()[:_SHORTENED_NAME].decode(errors="ignore")
    return f"{beginning}-{sha256(bot.encode()).hexdigest()[:8]}"


def _check_free(bot_folder: Path) -> None:
    """Raise InputError unless the folder is missing, is empty, or holds earlier feedback.

    It could be the bot's own source, which often has the same name.
    """
    summary = bot_folder / _SUMMARY
    ours = summary.is_file() and summary.read_bytes().startswith(_HEADING.encode())
    taken = bot_folder.is_symlink() or (
        bot_folder.exists() and (bot_folder.is_file() or any(bot_folder.iterdir()))
    )
    if taken and not ours:
        raise InputError(f"{bot_folder} is in the way, and is not feedback. Choose another --out.")


def _write(bot_folder: Path, files: dict[str, str]) -> None:
    """Write the files, and remove the log, the fault files and the losses of earlier feedback."""
    bot_folder.mkdir(parents=True, exist_ok=True)
    losses = ("loss-[0-9].txt", f"loss-[0-9]{MOVE_SUFFIX}", f"loss-[0-9]-seat-*{MOVE_SUFFIX}")
    for pattern in (f"[0-9]*.[0-9]*{SUFFIX}", _LOG, "log@[0-9]*.txt", *losses):
        for stale in bot_folder.glob(pattern):
            stale.unlink()
    for name, text in files.items():
        (bot_folder / name).write_text(text, "utf-8", "backslashreplace")
