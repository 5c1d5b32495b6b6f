"""The calls that stay quick with many projects, versions and files give the right answers."""

import pytest
from support import share

from wellkept.compat.mem0 import Memory
from wellkept.erase.candidates import MAX_SCANS


def texts(records):
    return [record.text for record in records]


def test_all_projects_covers_those_that_the_user_owns_and_no_others(mem):
    mem.remember("I live in Porto.")
    mem.scoped(project="one").remember("The upload limit is 10 MB.")
    mem.scoped(project="two").remember("The upload limit is 20 MB.")
    share(mem.scoped(project="two"), "two", "ben", role="writer")
    mem.scoped(user="ben", project="two").remember("The upload code is blue.", scope="project", sensitive=True)
    mem.scoped(user="ben", project="three").remember("The upload limit is 30 MB.")
    share(mem.scoped(user="ben"), "three", "me")
    limits = ["The upload limit is 10 MB.", "The upload limit is 20 MB."]
    assert texts(mem.list()) == ["I live in Porto."]
    assert texts(mem.scoped(project="one").list(all_projects=True)) == ["I live in Porto.", *limits]
    assert sorted(texts(mem.recall("What is the upload limit?", all_projects=True))) == limits


def test_files_are_found_by_name(mem):
    wanted = mem.upload_file("chat", "a.md", b"One.")
    mem.upload_file("chat", "b.md", b"Two.")
    other = mem.upload_file("other", "a.md", b"Three.")
    assert mem.files("chat", name="a.md") == [wanted]
    assert mem.files(name="a.md") == [wanted, other]
    assert mem.files(name="a\0.md") == mem.files("\ud800") == []


@pytest.mark.parametrize("count", [3, MAX_SCANS + 2])
def test_the_repeats_of_every_version_are_erased(store, mem, count):
    said = [f"The mascot is Quokka{chr(97 + number) * 3}." for number in range(count)]
    memory = mem.remember(said[0]).memory
    for text in said[1:]:
        memory = mem.correct(memory.id, text).memory
    mem.observe_many({"text": f"Noted. {text}", "role": "assistant"} for text in said)
    mem.observe("The mascot is on the poster.", role="assistant")
    receipt = mem.forget(memory.id)
    assert receipt.verified and (receipt.counts["memories"], receipt.counts["messages"]) == (count, count)
    assert not store.holds("Quokka") and texts(mem.history()) == ["The mascot is on the poster."]


def test_an_erasure_writes_no_markdown_folder_that_it_does_not_change(local, folder):
    project = local.scoped(project="one")
    project.remember("The upload limit is 10 MB.")
    memory = local.remember("I live in Porto.").memory
    project.sync_markdown()
    files = [path for path in folder.location.glob(f"markdown/*/{project.current_project().id}/*") if path.is_file()]
    before = [path.stat().st_ino for path in files]
    assert local.forget(memory.id).verified and not folder.holds("Porto")
    assert files and [path.stat().st_ino for path in files] == before


def test_mem0_reads_across_runs_and_keeps_each_memorys_first_time(mem, clock):
    memory = Memory(store=mem)
    places = [("ana", "ops", "r1"), ("ana", "ops", "r2"), ("ana", "dev", "r2"), ("ben", "ops", "r1")]
    for number, (user, agent, run) in enumerate(places):
        added = memory.add(f"The upload limit is {number} MB.", user_id=user, agent_id=agent, run_id=run, infer=False)
    began = clock.now.isoformat()
    clock.advance(days=1)
    memory.update(added["results"][0]["id"], "The upload limit is 9 MB.")
    for who, expected in [
        ({"user_id": "ana"}, "012"),
        ({"agent_id": "ops"}, "019"),
        ({"run_id": "r2"}, "12"),
        ({"user_id": "ana", "agent_id": "ops"}, "01"),
        ({"agent_id": "ops", "run_id": "r1"}, "09"),
        ({"user_id": "ben", "agent_id": "ops", "run_id": "r1"}, "9"),
        ({"user_id": "ben", "agent_id": "dev"}, ""),
    ]:
        for found in (memory.get_all(**who), memory.search("What is the upload limit?", **who)):
            assert "".join(sorted(item["memory"].split()[-2] for item in found["results"])) == expected
            assert all(item["created_at"] == began for item in found["results"])
