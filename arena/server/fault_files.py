"""Has the replay makers write fault files, for which a leg has to be played again."""

from pathlib import Path

from arena.api.folder import LeagueFolder
from arena.api.reading.fault_file import SUFFIX, FaultFile
from arena.api.reading.results import snapshot
from arena.model.faults import FaultRecord
from arena.model.rows import Fault
from arena.server.contest import Contest
from arena.server.replay_makers import Download, Order


def order_fault_file(
    league: LeagueFolder, tournament: int, fault: Fault, record: FaultRecord
) -> Order[Download]:
    """What to ask the replay makers for. The file has `fault` as it is given here."""
    return Order(_make_fault_file, (league.path, tournament, fault, record))


def _make_fault_file(
    _: Contest, league: Path, tournament: int, fault: Fault, record: FaultRecord
) -> Download:
    with snapshot(LeagueFolder(league), tournament, anonymous=False) as stored:
        return Download(fault.id + SUFFIX, FaultFile.of(stored, fault, record).text())
