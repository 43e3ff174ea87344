"""Bytes of database for each hand of a real tournament, with every hand replayed to prove it."""

import tempfile

from arena import League

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        league = League(folder)
        league.submit("sample:random", "sample:passive", "sample:steady", "sample:bold")
        hands = sum(len(game.record) for game in league.run(matches=40).export())
        size = sum(file.stat().st_size for file in league.folder.glob(".arena/league.db*"))
    print(f"{hands:,} hands replayed from {size:,} bytes: {size / hands:.1f} bytes a hand")
