"""The window of a rolling tournament: the latest matches, which are all that its standings use."""

from itertools import islice, takewhile

from arena.ratings.records import window_size
from arena.store.match_search import matches_before
from arena.store.tournament import StoredTournament


def window_start(stored: StoredTournament) -> int:
    """The number of the window's first match. It does not depend on who is ranked."""
    plan = stored.plan
    size = window_size(stored.entrants.count_bots(), plan.table_size, plan.boards)
    return max(0, len(stored.match_numbers()) - size)


def recent_matches(stored: StoredTournament, entrant: int, enough: int) -> int:
    """How many matches the entrant's record has in the window. It stops counting at `enough`."""
    start, end = window_start(stored), len(stored.match_numbers())
    count = 0
    for version in stored.entrants.of_same_record(entrant):
        newest_first = matches_before(stored, end, version)
        in_window = takewhile(lambda line: line.match >= start, newest_first)
        count += len(list(islice(in_window, enough - count)))
    return count
