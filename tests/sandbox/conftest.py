import pytest

from arena.sandbox import detect
from arena.sandbox.bubblewrap import Isolation


@pytest.fixture(params=["as found", Isolation.USER_NAMESPACE])
def isolation(request, sandboxed, monkeypatch):
    """Root has a sandbox of its own kind, so it tries the ordinary user's too."""
    if request.param != "as found":
        monkeypatch.setattr(detect, "_detect", lambda _: (request.param, ""))
