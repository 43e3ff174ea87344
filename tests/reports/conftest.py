import warnings

import pytest

from arena import League
from tests.browsers import browser, firefox, page
from tests.reports.sites import CLIMBER, LONG, MARKUP, RAISER, SEED

__all__ = ["browser", "firefox", "page"]


@pytest.fixture(scope="session")
def league(tmp_path_factory):
    """Four bots and a house bot. One forfeits on three strikes, and three have awkward names."""
    league = League(tmp_path_factory.mktemp("league"))
    (league.folder / "raiser.py").write_text(RAISER)
    league.submit(league.folder / "raiser.py", check=False)
    for name, sample in {MARKUP: "steady", CLIMBER: "bold", LONG: "random"}.items():
        league.submit(f"sample:{sample}", name=name, check=False)
    league.run(matches=2, boards=2, rules={"hands": 2}, seed=SEED, move_time="5s")
    return league


@pytest.fixture(scope="session")
def site(league, tmp_path_factory):
    out = tmp_path_factory.mktemp("site") / "new" / "report"
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        assert league.results().report(out) == out / "index.html"
    return out
