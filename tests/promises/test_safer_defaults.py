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
        monkeypatch.setattr(migrations, "STEPS", (*migrations.STEPS[:2], migrations._3_RECORDS))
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


def test_an_active_projects_memories_lose_the_end_that_age_gave_them(mem, upgraded):
    for project in ("active", "done"):
        mem.scoped(project=project).remember("The upload limit is 10 MB.", type="project")
    active = mem.scoped(project="active")
    active.remember("The designer has diabetes.", sensitive=True, scope="project")
    active.remember("The office is closed for painting.", expires="2040-01-01")
    active.remember("I live in Porto.", scope="personal")
    mem.complete_project("done")
    mem = upgraded("UPDATE memories SET expires_at = validated_at + 730 * 86400000000 WHERE deadline IS NULL")
    endless = [(one.project, one.text) for one in mem.list(all_projects=True) if one.expires_at is None]
    assert endless == [("active", "The upload limit is 10 MB.")]
