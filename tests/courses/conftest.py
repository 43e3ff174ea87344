import pytest

from arena.bots.copies import BotCopies


@pytest.fixture
def copies(tmp_path):
    return BotCopies(tmp_path / "copies")
