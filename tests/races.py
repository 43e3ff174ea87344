"""Made-up gauntlets around known strengths, with matches that grow as real ones do."""

from itertools import count

import numpy as np

from arena.ratings.race import BaselineRace, BestRace
from arena.scheduling.gauntlet import scale

MARGIN = 0.05
FIRST_BOARDS = 5
SHARED_LUCK = 0.3


def rounds(strengths, rng, noise=0.25, growth=10):
    """Each round's scores, as [candidates, boards].

    All candidates share a board's luck, and each has `noise` of its own on top.
    """
    for number in count():
        boards = FIRST_BOARDS * scale(number, growth)
        own_luck = rng.normal(0, noise, (len(strengths), boards))
        shared_luck = rng.normal(0, SHARED_LUCK, boards)
        yield (np.array(strengths)[:, None] + shared_luck + own_luck).tolist()


def best(strengths, rng, **options):
    """Run `--best`. Returns its pick, its boards, and the boards that equal shares would take.

    Equal shares stop by the same rule, but go on playing the candidates that were dropped.
    """
    race = BestRace(len(strengths), MARGIN)
    played = with_equal_shares = 0
    for scores in rounds(strengths, rng, **options):
        boards = len(scores[0])
        played += len(race.running) * boards
        with_equal_shares += len(strengths) * boards
        race.add(dict(enumerate(scores)))
        if race.is_decided():
            return race.leader(), played, with_equal_shares
    raise AssertionError


def runner_up(gap, rng, **options):
    """Run `--best` for two candidates that far apart. Returns the Gap of the one not picked."""
    race = BestRace(2, MARGIN)
    for scores in rounds([gap, 0], rng, **options):
        race.add(dict(enumerate(scores)))
        if race.is_decided():
            return race.gap(1 - race.leader())
    raise AssertionError


def grade(strengths, rng, **options):
    """Grade against a baseline of strength 0.

    Returns the verdicts, the boards played, and the boards that separate duels would take.
    """
    race = BaselineRace(len(strengths), MARGIN)
    played = in_duels = 0
    for *scores, baseline in rounds([*strengths, 0], rng, **options):
        running = set(race.running)
        played += (len(running) + 1) * len(baseline)
        in_duels += 2 * len(running) * len(baseline)
        race.add(
            {candidate: scores[candidate] for candidate in running},
            dict.fromkeys(running, baseline),
        )
        if not race.running:
            verdicts = [race.gap(candidate).verdict for candidate in range(len(strengths))]
            return verdicts, played, in_duels
    raise AssertionError
