"""The schema, as numbered steps. A released step is never edited.

Every key leads with the tenant, so that a sharded database can distribute by it. Times are microseconds
since 1970. Only opaque ids are indexed: a user's words live in their row and nowhere else.
"""

from collections.abc import Mapping

from wellkept.core.errors import Unavailable

_1_FIRST_TABLES = """
CREATE TABLE settings (name {id} PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE people (
    tenant {id} NOT NULL, id {id} NOT NULL,
    events BIGINT NOT NULL, last_hash TEXT NOT NULL, adopted_keys TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);

CREATE TABLE projects (
    tenant {id} NOT NULL, id {id} NOT NULL, person {id} NOT NULL,
    owner TEXT NOT NULL, name TEXT NOT NULL, named BIGINT NOT NULL, folders TEXT NOT NULL,
    created_at BIGINT NOT NULL, completed_at BIGINT,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX projects_by_person ON projects (tenant, person);

CREATE TABLE grants (
    tenant {id} NOT NULL, project_id {id} NOT NULL, person {id} NOT NULL,
    "user" TEXT NOT NULL, access TEXT NOT NULL,
    PRIMARY KEY (tenant, project_id, person)
);
CREATE INDEX grants_by_person ON grants (tenant, person);

CREATE TABLE spaces (
    tenant {id} NOT NULL, id {id} NOT NULL, shelf {id} NOT NULL,
    revision BIGINT NOT NULL, epoch TEXT NOT NULL,
    PRIMARY KEY (tenant, id, shelf)
);

CREATE TABLE memories (
    tenant {id} NOT NULL, id {id} NOT NULL, space {id} NOT NULL, revision BIGINT NOT NULL,
    status TEXT NOT NULL, type TEXT NOT NULL, kind TEXT NOT NULL, scope TEXT NOT NULL,
    sensitivity TEXT NOT NULL, pinned BIGINT NOT NULL, confirmed BIGINT NOT NULL,
    confidence DOUBLE PRECISION NOT NULL, importance DOUBLE PRECISION NOT NULL,
    stated_at BIGINT NOT NULL, restated_at BIGINT NOT NULL, valid_until BIGINT,
    created_at BIGINT NOT NULL, updated_at BIGINT NOT NULL, validated_at BIGINT NOT NULL,
    used_at BIGINT, deadline BIGINT, expires_at BIGINT,
    chain {id} NOT NULL, version BIGINT NOT NULL, supersedes TEXT,
    supports TEXT NOT NULL, conflicts_with TEXT NOT NULL,
    "user" TEXT NOT NULL, project_id {id}, session TEXT, source TEXT NOT NULL, source_ref TEXT,
    text TEXT NOT NULL, evidence TEXT NOT NULL, reason TEXT NOT NULL, metadata TEXT NOT NULL,
    terms {bytes} NOT NULL, traits BIGINT NOT NULL, embedder BIGINT, vector {vector},
    PRIMARY KEY (tenant, id)
);
CREATE INDEX memories_by_revision ON memories (tenant, space, revision);
CREATE INDEX memories_by_status ON memories (tenant, space, status, id);
CREATE INDEX memories_by_chain ON memories (tenant, chain);
CREATE INDEX memories_by_expiry ON memories (tenant, expires_at);
CREATE INDEX memories_pinned ON memories (tenant, space, status) WHERE pinned = 1;

CREATE TABLE messages (
    tenant {id} NOT NULL, id {id} NOT NULL, space {id} NOT NULL, revision BIGINT NOT NULL,
    role TEXT NOT NULL, at BIGINT NOT NULL, created_at BIGINT NOT NULL, expires_at BIGINT NOT NULL,
    key {id}, "user" TEXT NOT NULL, project_id {id}, session TEXT, speaker TEXT, ref TEXT,
    metadata TEXT NOT NULL, text TEXT NOT NULL,
    terms {bytes} NOT NULL, traits BIGINT NOT NULL, embedder BIGINT, vector {vector},
    PRIMARY KEY (tenant, id)
);
CREATE INDEX messages_by_revision ON messages (tenant, space, revision);
CREATE INDEX messages_by_key ON messages (tenant, key) WHERE key IS NOT NULL;
CREATE INDEX messages_by_expiry ON messages (tenant, expires_at);

CREATE TABLE events (
    tenant {id} NOT NULL, person {id} NOT NULL, number BIGINT NOT NULL,
    at BIGINT NOT NULL, action TEXT NOT NULL, record TEXT, code TEXT, hash TEXT NOT NULL,
    PRIMARY KEY (tenant, person, number)
);

CREATE TABLE tombstones (
    tenant {id} NOT NULL, id {id} NOT NULL, kind {id} NOT NULL, person {id} NOT NULL, at BIGINT NOT NULL,
    PRIMARY KEY (tenant, id, kind)
);

CREATE TABLE erasures (
    tenant {id} NOT NULL, id {id} NOT NULL, person {id} NOT NULL, spaces TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);

CREATE TABLE tallies (
    tenant {id} NOT NULL, person {id} NOT NULL, name {id} NOT NULL, value BIGINT NOT NULL,
    PRIMARY KEY (tenant, person, name)
);

CREATE TABLE file_versions (
    tenant {id} NOT NULL, id {id} NOT NULL, space {id} NOT NULL, file {id} NOT NULL, number BIGINT NOT NULL,
    at BIGINT NOT NULL, size BIGINT NOT NULL, is_text BIGINT NOT NULL, blob TEXT, project_id {id},
    action TEXT NOT NULL, "user" TEXT NOT NULL, conversation TEXT NOT NULL, name TEXT NOT NULL, content {bytes},
    PRIMARY KEY (tenant, id)
);
CREATE INDEX file_versions_by_file ON file_versions (tenant, space, file, number);

CREATE TABLE tokens (
    tenant {id} NOT NULL, hash {id} NOT NULL, id TEXT NOT NULL, person {id} NOT NULL,
    "user" TEXT NOT NULL, access TEXT NOT NULL, created_at BIGINT NOT NULL, expires_at BIGINT NOT NULL,
    PRIMARY KEY (tenant, hash)
);

CREATE TABLE replies (
    tenant {id} NOT NULL, person {id} NOT NULL, key {id} NOT NULL,
    request TEXT NOT NULL, at BIGINT NOT NULL, status BIGINT, body TEXT,
    PRIMARY KEY (tenant, person, key)
);
CREATE INDEX replies_by_age ON replies (tenant, at);
"""

_2_ACCEPTANCE_CLOCKS_AND_LINKS = """
ALTER TABLE grants ADD COLUMN accepted BIGINT NOT NULL DEFAULT 0;

CREATE TABLE clocks (
    tenant {id} NOT NULL PRIMARY KEY, believed BIGINT NOT NULL, leapt_to BIGINT, swept_at BIGINT
);

CREATE TABLE deferred (
    tenant {id} NOT NULL, person {id} NOT NULL, id {id} NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (tenant, person, id)
);

ALTER TABLE memories ADD COLUMN links TEXT;
CREATE INDEX memories_unlinked ON memories (tenant, space) WHERE links IS NULL;
CREATE INDEX messages_in_order ON messages (tenant, space, id);

CREATE TABLE unread (
    tenant {id} NOT NULL, id {id} NOT NULL, space {id} NOT NULL, source TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX unread_in_order ON unread (tenant, space, id);

CREATE TABLE overrides (
    tenant {id} NOT NULL, id {id} NOT NULL, other {id} NOT NULL, hidden BIGINT NOT NULL,
    PRIMARY KEY (tenant, id, other)
);
CREATE INDEX overrides_by_other ON overrides (tenant, other);

CREATE TABLE decisions (
    tenant {id} NOT NULL, id {id} NOT NULL, person {id} NOT NULL, project_id {id} NOT NULL, memory {id} NOT NULL,
    at BIGINT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);

CREATE TABLE receipts (
    tenant {id} NOT NULL, person {id} NOT NULL, id {id} NOT NULL, expires_at BIGINT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (tenant, person, id)
);
"""

# Before format 3 a share took effect unasked. It counts as accepted if its recipient has written or answered anything
# there, or is one of the mem0 adapter's stand-ins. Reading leaves no trace.
ACCEPT_USED_SHARES = """
UPDATE grants SET accepted = 1 WHERE (
    substr("user", 1, 5) = 'mem0:'
    OR (tenant, person || '.' || project_id) IN (SELECT tenant, id FROM spaces)
    OR (tenant, person || '.' || project_id) IN (SELECT tenant, space FROM file_versions)
    OR EXISTS (
        SELECT 1 FROM memories m
        WHERE m.tenant = grants.tenant AND m.space = '.' || grants.project_id AND m."user" = grants."user"
    )
    OR EXISTS (
        SELECT 1 FROM events e JOIN memories m ON m.tenant = e.tenant AND m.id = e.record
        WHERE e.tenant = grants.tenant AND e.person = grants.person AND m.project_id = grants.project_id
    )
)"""

# An active project's memories no longer end by age, unless the settings had shortened their lifetime.
_ACTIVE_PROJECTS = """
UPDATE memories SET expires_at = NULL
WHERE status = 'current' AND deadline IS NULL AND sensitivity = 'normal'
AND type IN ('preference', 'skill', 'project', 'semantic', 'episodic')
AND (expires_at - validated_at) / 86400000000 >= CASE WHEN type IN ('preference', 'skill') THEN 1095 ELSE 730 END
AND (tenant, project_id) IN (SELECT tenant, id FROM projects WHERE completed_at IS NULL)"""

# The OpenAI Agents adapter said "plain" for a message whose text is its item's `content`.
_PLAIN_ITEMS = """
UPDATE messages SET metadata = replace(metadata, ', "plain": true, "answers": ', ', "words": ["content"], "answers": ')
WHERE substr(metadata, 2, 16) = '"openai_agents":' AND replace(metadata, '"plain": true', '') != metadata"""

# The mem0 adapter wrote 2999-12-31, in the store's time zone, for no end date.
_YEAR_2999 = """
UPDATE memories SET expires_at = nullif(expires_at, deadline), deadline = NULL
WHERE deadline BETWEEN 32503507200000000 AND 32503680000000000
AND replace(replace(metadata, '"mem0_added"', ''), '"expiration_date"', '') != metadata"""

# A merge's parts end when it does. Before, the sweep saw to that for some.
_MERGE_OF_PART = """
FROM memories m WHERE m.tenant = memories.tenant AND m.space = memories.space AND m.status IN ('current', 'archived')
AND replace(m.supports, memories.id, '') != m.supports LIMIT 1"""
_PARTS_OF_MERGES = f"""
UPDATE memories SET (expires_at, updated_at) = (SELECT m.expires_at, m.updated_at {_MERGE_OF_PART})
WHERE status = 'archived' AND valid_until IS NOT NULL AND EXISTS (SELECT 1 {_MERGE_OF_PART})"""

# Each can run twice, and ends in its WHERE clause, since an import runs them again for one tenant.
RECORD_UPGRADES = (_PLAIN_ITEMS, _YEAR_2999, _ACTIVE_PROJECTS, _PARTS_OF_MERGES)

_3_RECORDS = f"""
{ACCEPT_USED_SHARES};
{";".join(RECORD_UPGRADES)};
"""

_3_MARKS_AND_DISTILLING = """
ALTER TABLE memories ADD COLUMN announced_at BIGINT;
ALTER TABLE messages ADD COLUMN mark TEXT NOT NULL DEFAULT 'unread';
ALTER TABLE messages ADD COLUMN distilled BIGINT NOT NULL DEFAULT 0;
ALTER TABLE memories ADD COLUMN learned_by TEXT NOT NULL DEFAULT 'caller';
ALTER TABLE memories ADD COLUMN speaker TEXT;
CREATE INDEX messages_marked ON messages (tenant, space, mark, id) WHERE mark != 'ordinary';

CREATE TABLE distillations (
    tenant {id} NOT NULL, person {id} NOT NULL, id {id} NOT NULL, space {id} NOT NULL, at BIGINT NOT NULL,
    agent TEXT, messages TEXT NOT NULL, memories TEXT NOT NULL, holder TEXT,
    tokens BIGINT NOT NULL, learned TEXT NOT NULL, error TEXT,
    PRIMARY KEY (tenant, person, id)
);

CREATE TABLE exchanges (
    tenant {id} NOT NULL, space {id} NOT NULL, session {id} NOT NULL,
    mark TEXT NOT NULL, covers_next BIGINT NOT NULL, at BIGINT NOT NULL,
    PRIMARY KEY (tenant, space, session)
);
"""

# Older messages are cut as they are read (`retrieve/backlog.py`). Until then each counts as one passage.
_3_PASSAGES = """
ALTER TABLE messages ADD COLUMN passages {bytes};
ALTER TABLE messages ADD COLUMN passage_vectors {bytes};
"""

# A session's name is the user's word, so its digest is indexed. An older message has none, and is found by the name.
_3_SESSIONS = """
ALTER TABLE messages ADD COLUMN session_key {id} NOT NULL DEFAULT '';
CREATE INDEX messages_by_session ON messages (tenant, space, session_key);
CREATE INDEX messages_by_time ON messages (tenant, space, at, id);
"""

STEPS = (
    _1_FIRST_TABLES,
    _2_ACCEPTANCE_CLOCKS_AND_LINKS,
    _3_MARKS_AND_DISTILLING + _3_PASSAGES + _3_SESSIONS + _3_RECORDS,
)
VERSION = len(STEPS)

TENANT_TABLES = (
    "people",
    "projects",
    "grants",
    "spaces",
    "memories",
    "messages",
    "events",
    "tombstones",
    "erasures",
    "tallies",
    "file_versions",
    "tokens",
    "replies",
    "deferred",
    "clocks",
    "unread",
    "overrides",
    "decisions",
    "receipts",
    "exchanges",
    "distillations",
)


def steps_after(version: int, types: Mapping[str, str]) -> list[str]:
    """The scripts that bring a store at `version` up to date, in a backend's own column `types`."""
    if version > VERSION:
        raise Unavailable(
            f"This store was written by a newer wellkept (format {version}; this one reads up to {VERSION}). "
            "Upgrade wellkept. The store was not changed."
        )
    return [step.format_map(types) for step in STEPS[version:]]
