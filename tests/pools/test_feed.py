"""Which matches `feed` plays again, and when it stops."""

import time

import pytest

from arena import ArenaError
from arena.model.pause import Pause
from arena.pools.pool import Cause, Failure, feed
from tests.leagues import InstantPool


def jobs(*specs):
    return list(enumerate(specs))


def test_every_job_is_played_once_with_no_more_at_a_time_than_there_is_room_for():
    in_play_before = []

    def play(spec):
        in_play_before.append(len(pool.ended))
        return spec

    pool = InstantPool(play, size=2)
    assert list(feed(pool, jobs(*"abcde"))) == jobs(*"abcde")
    assert in_play_before == [0, 1, 0, 1, 0]


@pytest.mark.parametrize(("cause", "tries"), [(Cause.FAILED, 2), (Cause.LOST, 8)])
def test_a_failure_is_tried_again_before_it_is_void(cause, tries):
    tried = []
    pool = InstantPool(lambda spec: tried.append(spec) or Failure("no", cause))
    assert list(feed(pool, jobs("a"))) == [(0, Failure("no", cause))]
    assert len(tried) == tries


def test_a_fatal_failure_ends_it_after_the_results_that_came_before():
    outcomes = feed(InstantPool(lambda spec: spec), jobs("a", Failure("full", Cause.FATAL)))
    assert next(outcomes) == (0, "a")
    with pytest.raises(ArenaError, match="full"):
        next(outcomes)


def test_ten_voids_in_a_row_end_it_unless_they_were_void_before():
    failing = jobs(*[Failure("no")] * 12)
    with pytest.raises(ArenaError, match="10 matches in a row"):
        list(feed(InstantPool(lambda spec: spec), failing))
    assert len(list(feed(InstantPool(lambda spec: spec), failing, void_before={0, 1, 2}))) == 12


def test_nothing_starts_after_the_deadline():
    assert list(feed(InstantPool(pytest.fail), jobs("a"), deadline=time.time() - 1)) == []


def test_wait_asks_again_and_done_abandons_what_is_in_play():
    given = [Pause.WAIT, (0, "a"), Pause.WAIT, (1, "b"), Pause.DONE]
    assert list(feed(InstantPool(lambda spec: spec), given)) == [(0, "a")]


def test_a_pool_with_no_workers_is_not_waited_for_when_nothing_is_left():
    assert list(feed(InstantPool(pytest.fail, size=0), [])) == []
