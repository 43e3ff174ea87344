"""How often a gauntlet is wrong, and how many boards it saves. Give the number of trials."""

import sys

import numpy as np

from tests.races import MARGIN, best, grade, runner_up


def main(trials):
    rng = np.random.default_rng(4)
    for growth in (1, 10):
        print(f"Matches that grow {growth}-fold")
        for size in (2, 5, 20):
            runs = trials * 2 // size
            strengths = [1.01 * MARGIN] + [0] * (size - 1)
            wrong = np.mean([best(strengths, rng, growth=growth)[0] != 0 for _ in range(runs)])
            print(
                f"  --best of {size}, one just over the margin ahead: {wrong:.1%} of {runs} wrong"
            )
        for margins in (1, 2):
            gaps = [runner_up(margins * MARGIN, rng, growth=growth) for _ in range(trials)]
            equal = np.mean([gap.verdict == "equal" for gap in gaps])
            print(f"  --best of 2, {margins} margin(s) apart: {equal:.1%} called equal")
        races = [best(rng.normal(0, 0.3, 20), rng, growth=growth) for _ in range(trials // 5)]
        _, played, equal_shares = np.sum(races, axis=0)
        print(f"  --best of 20, spread by 0.3: {played / equal_shares:.2f} of equal shares' boards")
        verdicts = [grade([0], rng, growth=growth)[0] for _ in range(trials)]
        print(f"  the baseline's equal is called better: {verdicts.count(['better']) / trials:.1%}")
        for spread in (0.3, 0.15):
            classes = rng.normal(0, spread, (trials // 5, 30))
            gradings = [grade(strengths, rng, growth=growth) for strengths in classes]
            _, played, in_duels = zip(*gradings, strict=True)
            share = sum(played) / sum(in_duels)
            print(f"  30 bots, spread by {spread}: {share:.3f} of 30 duels' boards")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
