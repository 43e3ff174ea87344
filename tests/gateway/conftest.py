from contextlib import ExitStack

import pytest

from tests.gateway.provider import KEY, KEY_ENV, Provider
from tests.gateway.tables import Client, gateway_to


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv(KEY_ENV, KEY)
    with Provider() as provider:
        yield provider


@pytest.fixture
def connect(provider, tmp_path):
    """Gives a Client of a new door to `provider`. Its arguments are keys of [gateway]."""
    with ExitStack() as stack:

        def open_door(**changes):
            gateway = gateway_to(provider, tmp_path, **changes)
            client = stack.enter_context(Client(gateway.open_door()))
            client.ledger = gateway.ledger
            return client

        yield open_door
