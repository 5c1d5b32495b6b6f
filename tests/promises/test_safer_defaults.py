"""What the step to format 3 does to the rows of an earlier store, on each backend."""

import apsw
import pytest
from support import share

from wellkept.storage import migrations


@pytest.fixture
def upgraded(store, request, monkeypatch, clock):
    """Runs SQL that makes the rows look as format 2 left them, and opens the store with that part of the step to do."""

    def upgrade(*statements):
        store.opened.pop().close()
        monkeypatch.setattr(migrations, "STEPS", (*migrations.STEPS[:2], migrations._3_SAFER_DEFAULTS))
        if isinstance(store.location, str):
            script = [
                "SET search_path = wellkept",
                *statements,
                "UPDATE settings SET value = '2' WHERE name = 'version'",
            ]
            request.getfixturevalue("postgres").sql("; ".join(script), store.location.rsplit("/", 1)[1])
        else:
            database = apsw.Connection(str(store.location / "wellkept.db"))
            database.execute("; ".join([*statements, "PRAGMA user_version = 2"]))
            database.close()
        return store.open(clock=clock)

    return upgrade


def test_the_shares_that_were_used_stay(mem, upgraded):
    site = mem.scoped(project="site")
    fact = site.remember("The upload limit is 10 MB.").memory
    for user in ("wrote", "spoke", "uploaded", "confirmed", "idle", "mem0:agent:a"):
        share(site, "site", user, role="writer")
    site.scoped(user="wrote").remember("The brand colour is teal.")
    site.scoped(user="spoke").observe("Hello.", role="tool")
    site.scoped(user="uploaded").upload_file("chat", "a.bin", b"\0\xff")
    site.scoped(user="confirmed").confirm(fact.id)
    mem.scoped(user="idle", project="own").remember("The logo is round.")
    mem = upgraded("UPDATE grants SET accepted = 0")
    assert mem.projects()[0].accepted_by == ("confirmed", "mem0:agent:a", "spoke", "uploaded", "wrote")
    assert [project.name for project in mem.scoped(user="idle").invitations()] == ["site"]
