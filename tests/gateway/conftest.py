import pytest

from tests.gateway.provider import KEY, KEY_ENV, Provider


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv(KEY_ENV, KEY)
    with Provider() as provider:
        yield provider
