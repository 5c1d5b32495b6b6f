import itertools

import pytest
from serving import Server

_tenants = itertools.count()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("served") / "store", "--rate-limit", "1000000")
    yield running
    running.stop()


@pytest.fixture
def tenant():
    """Tests share one server, and each has a tenant of its own."""
    return f"tenant{next(_tenants)}"


@pytest.fixture
def ana(server, tenant):
    with server.client("ana", tenant) as client:
        yield client
