"""Any order of writing, settling, sharing, waiting, erasing and restoring keeps the store's invariants."""

import itertools
import json
from collections import Counter
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import wellkept

pytestmark = pytest.mark.usefixtures("scripted_judge")

FORMS = [
    "The default branch is {}.",
    "The default branch is now {}.",
    "I think the default branch is {}.",
    "Kim likes {}.",
]
statements = st.builds(str.format, st.sampled_from(FORMS), st.sampled_from(["main", "develop", "trunk"]))


def test_invariants_hold(mem, clock):
    users = itertools.count()

    class Life(RuleBasedStateMachine):
        ids = Bundle("ids")

        def __init__(self):
            super().__init__()
            self.mem, self.erased = mem.scoped(user=f"user{next(users)}"), set()

        @rule(target=ids, text=statements, source=st.sampled_from(["user", "agent", "tool"]), old=st.booleans())
        def write(self, text, source, old):
            return self.mem.remember(text, source=source, at="2020-01-01" if old else None).memory.id

        @rule(id=ids, call=st.sampled_from(["confirm", "reject", "pin"]))
        def settle(self, id, call):
            with suppress(wellkept.NotFound, wellkept.BadInput):
                getattr(self.mem, call)(id)

        @rule(id=ids, text=statements)
        def correct(self, id, text):
            with suppress(wellkept.NotFound):
                self.mem.correct(id, text)

        @rule(days=st.sampled_from([1, 100, 400]), chore=st.sampled_from(["sweep", "consolidate", "review"]))
        def wait(self, days, chore):
            clock.advance(days=days)
            getattr(self.mem, chore)()

        @rule(id=ids)
        def forget(self, id):
            with suppress(wellkept.NotFound):
                chain = {memory.id for memory in self.mem.versions(id)}
                assert self.mem.forget(id).verified
                self.erased |= chain

        @invariant()
        def holds(self):
            everything = {memory.id: memory for memory in self.mem.list(status=None)}
            current = [memory for memory in everything.values() if memory.status == "current"]
            assert max(Counter(memory.chain for memory in current).values(), default=1) == 1
            assert not self.erased & everything.keys()
            assert all(memory.confirmed for memory in current if memory.source == "tool")
            for memory in everything.values():
                if memory.status == "conflicted":
                    assert all(memory.id in everything[id].conflicts_with for id in memory.conflicts_with)
            for hit in self.mem.recall("default branch"):
                assert everything[hit.id].status == "current"
                assert hit.record.expires_at is None or hit.record.expires_at > clock.now

    run_state_machine_as_test(Life, settings=settings(max_examples=25, stateful_step_count=20))


ROLES = [None, "reader", "writer"]
RETIRED = ("archived", "superseded", "invalidated")
people, projects = st.sampled_from(["ana", "ben"]), st.sampled_from([None, "notes"])
# By how many days the system clock is wrong while one step is taken.
clock_errors = st.sampled_from([0, 5 * 365, -5 * 365])


class Team(RuleBasedStateMachine):
    """Ana owns the project "notes" and shares it with Ben, on a machine whose clock is sometimes wrong."""

    def __init__(self, store, mem, clock, folder):
        super().__init__()
        self.store, self.mem, self.clock, self.folder = store, mem, clock, folder
        self.words = itertools.count()
        self.said = {}  # by its id, each private record that is to be there until it expires
        self.erased = set()  # their words
        self.role = self.last_granted = self.backed_up = None
        self.has_accepted = False
        self.statuses = {}  # of Ana's memories, as last seen

    def handle(self, user, project=None):
        is_member = user == "ana" or self.has_accepted
        return self.mem.scoped(user=user, project=project if is_member else None, session="monday")

    @contextmanager
    def clock_wrong_by(self, days):
        self.clock.advance(days=days)
        yield
        self.clock.advance(days=-days, seconds=1)

    def exported(self, user):
        self.handle(user).export(self.folder / "export")
        lines = map(json.loads, (self.folder / "export").read_text().splitlines()[1:-1])
        return {record["id"]: record for line in lines if (record := line.get("message") or line.get("memory"))}

    @initialize(role=st.sampled_from(ROLES[::-1]), later_role=st.sampled_from(ROLES), error=clock_errors)
    def begin(self, role, later_role, error):
        """Start with a backup that is out of date already, which random steps would seldom reach."""
        self.handle("ana", "notes").remember("The upload limit is 10 MB.", pinned=True)
        self.share(role, 0)
        if role:
            self.accept()
        self.speak("ana", "notes", 0)
        self.speak("ben", "notes", 0)
        self.confide("ana", "notes")
        self.speak("ana", None, 0)
        self.back_up()
        self.share(later_role, 0)
        self.erase(list(self.said)[-1], error)

    @rule(user=people, project=projects, error=clock_errors)
    def speak(self, user, project, error):
        mem = self.handle(user, project)
        with self.clock_wrong_by(error):
            mem.observe(f"Fed zebra{next(self.words)}x.", role="tool")
            message = mem.history()[-1]
        self.said[message.id] = message

    @rule(user=people, project=projects)
    def confide(self, user, project):
        mem = self.handle(user, project if user == "ana" or self.role == "writer" else None)
        for known in mem.list(metadata={"private": True}):
            self.erase(known.id, 0)
        scope = "project" if mem.current_project() else "personal"
        text = f"The clinic is called zebra{next(self.words)}x."
        outcome = mem.remember(text, sensitive=True, scope=scope, metadata={"private": True})
        assert outcome.shared_by == ("ana" if (user, scope) == ("ben", "project") else None)
        self.said[outcome.memory.id] = outcome.memory

    @rule(error=st.sampled_from([0, 5 * 365]), ahead=st.booleans())
    def state_and_correct(self, error, ahead):
        mem = self.handle("ana", "notes")
        (id,) = (memory.id for memory in mem.list() if memory.pinned)
        with self.clock_wrong_by(error):
            mem.remember("The upload limit is 20 MB.", replaces=id, at="2999-01-01" if ahead else None)
        assert mem.correct(id, "The upload limit is 10 MB.").memory.status == "current"

    @rule(role=st.sampled_from(ROLES), error=clock_errors, then_restore=st.booleans())
    def share(self, role, error, then_restore=False):
        ana = self.handle("ana")
        with self.clock_wrong_by(error):
            ana.share_project("notes", "ben", role=role) if role else ana.unshare_project("notes", "ben")
        self.role = self.last_granted = role
        self.has_accepted &= bool(role)
        if then_restore:
            self.restore()

    @precondition(lambda self: self.role)
    @rule()
    def accept(self):
        self.handle("ben").accept_project("notes")
        self.has_accepted = True

    @precondition(lambda self: self.said)
    @rule(data=st.data(), error=clock_errors, then_restore=st.booleans())
    def forget(self, data, error, then_restore):
        self.erase(list(self.said)[data.draw(st.integers(0, len(self.said) - 1))], error)
        if then_restore:
            self.restore()

    def erase(self, id, error):
        record = self.said[id]
        with self.clock_wrong_by(error):
            try:
                assert self.handle(record.user, record.project).forget(id).verified
            except wellkept.NotFound:
                assert record.expires_at <= self.clock.now - timedelta(days=error)
                return
        self.erased.add(self.said.pop(id).text)
        self.statuses.pop(id, None)

    @rule(user=people)
    def forget_session(self, user):
        stored = self.exported(user)
        assert self.handle(user).forget(session="monday").verified
        for id, record in list(self.said.items()):
            if record.user == user and record.session and id in stored:
                self.erased.add(self.said.pop(id).text)

    @rule(days=st.sampled_from([1, 8, 100, 330]), by_hand=st.booleans())
    def wait(self, days, by_hand):
        self.clock.advance(days=days)
        if by_hand:
            self.mem.sweep()

    @rule()
    def back_up(self):
        self.mem.backup(self.folder / "backup")
        self.backed_up = dict(self.said), self.role, self.has_accepted

    @rule()
    def restore(self):
        wellkept.restore(self.folder / "backup", self.store.location)
        said, role, has_accepted = self.backed_up
        self.said = {id: record for id, record in said.items() if record.text not in self.erased}
        self.role = min(role, self.last_granted, key=ROLES.index)
        self.has_accepted = has_accepted and bool(self.role)
        self.statuses = {}

    @invariant()
    def each_has_their_own_records_and_nothing_expired_or_erased(self):
        for user in ("ana", "ben"):
            exported = self.exported(user)
            due = {id for id, kept in self.said.items() if kept.user == user and kept.expires_at > self.clock.now}
            assert due <= exported.keys()
            for record in exported.values():
                assert record["text"] not in self.erased and record["user"] == user
                if "role" in record:
                    assert datetime.fromisoformat(record["expires_at"]) > self.clock.now

    @invariant()
    def ben_reads_only_what_he_was_granted(self):
        theirs = [memory for memory in self.mem.scoped(user="ben", project="notes").list() if memory.user == "ana"]
        assert [memory.text for memory in theirs] == ["The upload limit is 10 MB."] * self.has_accepted
        assert self.handle("ana").projects()[0].shared_with.get("ben") == self.role
        assert ("10 MB" in self.handle("ben").context("What is the upload limit in notes?")) == self.has_accepted

    @invariant()
    def nothing_goes_unseen(self):
        ana = self.handle("ana", "notes")
        memories, opening = ana.list(status=None), ana.context()
        statuses = {memory.id: memory.status for memory in memories}
        assert all(self.statuses[id] in RETIRED for id in self.statuses.keys() - statuses.keys())
        self.statuses = statuses
        for memory in memories:
            if memory.sensitivity == "sensitive":
                ends_soon = self.clock.now < memory.expires_at < self.clock.now + timedelta(days=45)
                assert memory.text not in opening and (memory.id in opening or not ends_soon)


@pytest.mark.local_only("each run takes a new tenant, and a token is for one")
def test_a_teams_invariants_hold(store, system_clock, tmp_path):
    mem, start, tenants = store.open(), system_clock.now, itertools.count()

    def new_team():
        system_clock.now = start
        return Team(store, mem.scoped(tenant=f"tenant{next(tenants)}"), system_clock, tmp_path)

    run_state_machine_as_test(new_team, settings=settings(max_examples=15, stateful_step_count=12))
