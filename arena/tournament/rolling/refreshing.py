"""Works out a rolling tournament's standings and stores them: once, or again and again."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from arena.ratings.order import Comparison, Figures
from arena.ratings.records import TOO_OLD, Lineage, RecordStanding, RollingStandings
from arena.ratings.skill.versions import PROVISIONAL_UNDER
from arena.store.tournament import StoredTournament
from arena.tournament.rolling.format_2 import format_2_skills, keeps_format_2_ratings
from arena.tournament.rolling.window import window_start

_log = logging.getLogger(__name__)
_LEAST_REST = 0.5
_REST_FACTOR = 11
"""The background thread rests this many times as long as it worked: under a tenth of a core."""


def work_out(stored: StoredTournament) -> tuple[RollingStandings, int]:
    """The standings, and the count of changes that they are as of. Nothing is stored."""
    from arena.ratings.rolling import work_out_standings  # NumPy is slow to import.

    entrants = stored.entrants
    with stored.database.transaction(write=False):
        as_of = stored.standings.changes()
        kept_skills = format_2_skills(stored) if keeps_format_2_ratings(stored) else None
        start = window_start(stored) if kept_skills is None else 0
        window = stored.arrays(since=start).disqualify(entrants.disqualified())
        current = entrants.current()
        summaries = entrants.summaries(entrants.playing_since(start) | current)
    lineages = {
        number: Lineage(summary.name, summary.record, summary.totals.matches)
        for number, summary in summaries.items()
    }
    standings = work_out_standings(window, lineages, current, kept_skills)

    # A record that has never played is not stored. It is shown with its predecessor's rating.
    played = {lineage.record for lineage in lineages.values() if lineage.matches}
    by_record = {
        record: standing for record, standing in standings.by_record.items() if record in played
    }
    if kept_skills is not None:  # Even versions that are too many to measure keep their ratings.
        for number, lineage in lineages.items():
            if lineage.matches and lineage.record not in by_record:
                by_record[lineage.record] = RecordStanding(
                    figures=Figures(kept_skills[number], no_interval=TOO_OLD),
                    provisional=lineage.matches < PROVISIONAL_UNDER,
                    among_current=Comparison(),
                    among_all=Comparison(),
                )
    return replace(standings, by_record=by_record), as_of


def refresh(stored: StoredTournament) -> None:
    """Bring the stored standings up to date, unless they are. No writer waits during the work."""
    if stored.standings.are_current():
        return
    standings, as_of = work_out(stored)
    with stored.database.transaction():
        # The current versions' rating lines get a new point. At the first standings, None stands
        # for all versions: a tournament of format 2 has no lines yet, even for its old ones.
        entrants_to_draw = stored.entrants.current() if stored.standings.exist() else None
        if not stored.standings.write(standings, as_of):
            return
        points = {
            number: (summary.totals.matches, standing.figures.skill.rating)
            for number, summary in stored.entrants.summaries(entrants_to_draw).items()
            if (standing := standings.by_record.get(summary.record))
        }
        stored.standings.extend_rating_lines(points)


@contextmanager
def refreshed_in_background(stored: StoredTournament) -> Iterator[None]:
    """Keep the standings fresh from a thread, while this is open."""
    ending = threading.Event()
    thread = threading.Thread(target=_keep_fresh, args=[stored, ending], daemon=True)
    thread.start()
    try:
        yield
    finally:
        ending.set()
        thread.join()


def _keep_fresh(stored: StoredTournament, ending: threading.Event) -> None:
    import arena.ratings.rolling  # noqa: F401 (now, so that importing is not counted as work)

    rest, is_failing = 0.0, False
    with closing(stored.database.another_connection()) as database:
        while not ending.wait(rest):
            began = time.thread_time()
            try:
                refresh(StoredTournament(database, stored.number))
                is_failing = False
            except Exception as error:  # Such as a full disk. Whatever it is, it may pass.
                if not is_failing:
                    _log.warning("The ratings cannot be updated just now. %s", error)
                is_failing = True
            rest = max(_LEAST_REST, _REST_FACTOR * (time.thread_time() - began))
