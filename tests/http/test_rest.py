import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import anyio
import httpx
import made_up
import pytest
from serving import Server
from support import bytes_in

import wellkept
from wellkept.interfaces.http.limits import FILE_AS_BODY
from wellkept.interfaces.http.routes import ROUTES
from wellkept.interfaces.remote.handle import RemoteHandle

FACT = {"text": "The brand colour is teal."}


@pytest.fixture
def remote(server, tenant, monkeypatch):
    monkeypatch.setenv("WELLKEPT_TOKEN", server.token("ana", tenant))
    with wellkept.open(server.url, project="site é/1") as mem:
        yield mem


@pytest.mark.parametrize("twin", [RemoteHandle, wellkept.AsyncHandle])
def test_every_handle_has_the_same_methods(twin):
    assert {name for name in dir(wellkept.Handle) if name[0] != "_"} == {name for name in dir(twin) if name[0] != "_"}


def test_the_client_gives_what_the_library_gives(server, tenant, remote, tmp_path):
    direct = server.mem.scoped(tenant=tenant, user="ana", project="site é/1")
    old = remote.remember("The API listens on port 3000.", expires=timedelta(days=9), metadata={"a": [1]}).memory
    new = remote.correct(old.id, "The API listens on port 8080.", reason="Moved.").memory
    remote.observe_many({"content": f"Line {n} of the log.", "role": "tool"} for n in range(130))
    guess = remote.observe("I think the client wants invoices in dollars.").outcomes[0].memory
    (tmp_path / "notes.md").write_text("The kiln is in the shed.")
    assert remote.ingest(tmp_path / "notes.md").messages == 1
    for call in ("review", "history", "handoff", "projects", "current_project", "events", "skills", "files"):
        assert getattr(remote, call)() == getattr(direct, call)()
    assert remote.list(status=None, metadata={"a": [1]}) == remote.versions(old.id) == direct.versions(old.id)
    assert remote.history(limit=3, role="tool") == direct.history(limit=3)
    assert remote.search("kiln", around=1) == direct.search("kiln", around=1)
    assert [hit.id for hit in remote.recall("API port")] == [new.id] and new.text in remote.context()
    assert remote.confirm(guess.id).status == wellkept.Status.CURRENT
    assert remote.read_file(remote.upload_file("c", "a.bin", b"\0\xff").id) == b"\0\xff"
    remote.export(tmp_path / "out.jsonl")
    assert remote.import_from(tmp_path / "out.jsonl").known > 130
    assert remote.forget(old.id).verified
    for error, call in [
        (wellkept.NotFound, lambda: remote.get(old.id)),
        (wellkept.NotFound, lambda: remote.get("a/../b")),
        (wellkept.BadInput, lambda: remote.remember(" ")),
        (wellkept.TooLarge, lambda: remote.remember("x" * 9_000_000)),
        (wellkept.Denied, lambda: remote.scoped(user="ben").list()),
        (wellkept.Denied, lambda: remote.scoped(tenant="other").list()),
    ]:
        with pytest.raises(error):
            call()


def test_the_command_and_hooks_work_against_a_server(server, remote, tmp_path):
    def run(*arguments, **more):
        command = [sys.executable, "-m", "wellkept", *arguments, "--store", server.url]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=True, **more).stdout

    (tmp_path / ".git").mkdir()
    run("remember", "Never push directly to main.")
    assert json.loads(run("list", "--json"))[0]["project"] == tmp_path.name
    event = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(tmp_path)}
    home = {"HOME": str(tmp_path / "home"), "WELLKEPT_TOKEN": remote._server._token}
    assert "Never push" in run("hook", "claude-code", input=json.dumps(event), env=home)


def test_lists_come_in_pages(ana):
    ana.post("/v1/memories/batch", json={"texts": [f"Warehouse {n} may close." for n in range(3)], "source": "tool"})
    for path in ("/v1/memories?status=pending&", "/v1/review?", "/v1/events?"):
        first = ana.get(f"{path}limit=2").json()
        second = ana.get(f"{path}limit=2&after={first['next']}").json()
        assert (len(first["items"]), second["next"]) == (2, None)
        assert first["items"] + second["items"] == ana.get(path).json()["items"]


BODIES = {
    "text": "It is changed.",
    "texts": ["It is changed."],
    "messages": [{"text": "Hello."}],
    "query": "quokkaville",
    "name": "ocelot",
    "new_name": "other",
    "user": "ana",
    "folder": "/x",
    "project": "ocelot",
    "description": "Steps.",
    "steps": "Do it.",
    "conversation": "c",
    "content": "aGk=",
    "version": "0000000",
    "fact": "A fact.",
}


def test_every_route_with_no_token_a_readers_another_users_and_another_tenants(server, tenant, ana):
    owner = server.mem.scoped(tenant=tenant, user="ana")
    memory = owner.observe("The staging host is quokkaville.").outcomes[0].memory
    file = owner.upload_file("c", "a.txt", b"quokkaville")
    owner.scoped(project="ocelot").remember("The site runs on quokkaville.")
    before = (owner.list(status=None), owner.history(), owner.files(), owner.projects())
    schema = ana.get("/openapi.json").json()
    assert schema["info"]["title"] == "wellkept" and schema["paths"]["/v1/recall"]["post"]["security"]
    strangers = [server.client("ben", tenant), server.client("ana", f"{tenant}-other", role="admin")]
    reader, walked = server.client("ana", tenant, role="reader"), 0
    reading = {route.path for route in ROUTES.values() if not route.writes} | {"/v1/catch-up", "/v1/markdown/sync"}
    for path, operations in schema["paths"].items():
        for method, operation in operations.items() if path not in ("/healthz", "/readyz") else ():
            url = path.format(id=file.id if "files" in path else memory.id, name="ocelot", companyId=tenant)
            request = {"params": {"name": "a.txt"}} if path in FILE_AS_BODY else {}
            for kind, media in operation.get("requestBody", {}).get("content", {}).items():
                shape = schema["components"]["schemas"].get(media["schema"].get("$ref", "").rsplit("/", 1)[-1], {})
                body = {"json": {name: BODIES.get(name) for name in shape.get("required", [])}}
                request |= {"files": {"file": ("a.txt", b"x")}} if "form" in kind else body
            if path == "/v1/forget":
                request = {"json": {"id": memory.id}}
            for headers in ({}, {"Authorization": "Bearer wkept_" + "0" * 66}):
                assert httpx.request(method, server.url + url, headers=headers, **request).status_code == 401, path
            if method != "get" and not (
                method == "post" and path in reading - {"/v1/memories", "/v1/messages", "/v1/files", "/v1/skills"}
            ):
                assert reader.request(method, url, **request).status_code == 403, path
            for stranger in strangers:
                reply = stranger.request(method, url, **request)
                assert reply.status_code < 500 and "quokkaville" not in reply.text, path
                assert "{id}" not in path or "conversations" in path or reply.status_code == 404, path
            walked += 1
    assert walked > 55 and httpx.post(f"{server.url}/mcp").status_code == 401
    assert (owner.list(status=None), owner.history(), owner.files(), owner.projects()) == before


def test_only_an_admin_acts_for_others_and_only_in_its_tenant(server, tenant, ana):
    server.mem.scoped(tenant=f"{tenant}-other").remember("The staging host is quokkaville.")
    admin = server.client("app", tenant, role="admin")
    assert admin.post("/v1/memories", json=FACT, headers={"Wellkept-User": "ana"}).json()["memory"]["user"] == "ana"
    assert ana.get("/v1/memories", headers={"Wellkept-User": "app"}).status_code == 403
    assert ana.post("/v1/memories", json=FACT | {"user": "app"}).status_code == 422
    assert admin.get("/v1/memories", headers={"Wellkept-Tenant": f"{tenant}-other"}).status_code == 403
    whole = admin.get("/v1/export?everything=true").text
    assert "teal" in whole and "quokkaville" not in whole
    foreign = whole.replace(f'"{tenant}"', f'"{tenant}-other"')
    assert admin.post("/v1/import?name=a.jsonl", content=foreign).status_code == 403


def test_tokens_are_hashed_expire_and_can_be_revoked(server, tenant):
    def run(*arguments):
        command = [
            sys.executable,
            "-m",
            "wellkept",
            "token",
            *arguments,
            "--store",
            server.location,
            "--tenant",
            tenant,
        ]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def status(token):
        return httpx.get(f"{server.url}/v1/whoami", headers={"Authorization": f"Bearer {token}"}).status_code

    token = run("create", "--user", "ana").strip()
    assert status(token) == 200 and token[6:40].encode() not in bytes_in(server.location)
    assert wellkept.scrub(token) == "[REDACTED]"
    run("revoke", json.loads(run("list", "--json"))[0]["id"])
    assert status(token) == status(server.token(days=1e-9)) == 401


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"json": FACT, "headers": {"Host": "evil.example"}}, 400),
        ({"json": FACT, "headers": {"Origin": "https://evil.example"}}, 403),
        ({"json": FACT, "headers": {"Origin": "null"}}, 403),
        ({"json": {"text": "x" * 20_000}}, 413),
        ({"content": b" " * 5_000_000}, 413),
        ({"content": b"[" * 100_000, "headers": {"Content-Type": "application/json"}}, 422),
        ({"content": b"{", "headers": {"Content-Type": "application/json"}}, 422),
        ({"json": {"text": 1}}, 422),
    ],
)
def test_what_is_refused_gets_a_problem(ana, request_, status):
    reply = ana.post("/v1/memories", **request_)
    assert (reply.status_code, reply.json()["status"]) == (status, status)
    assert reply.headers["content-type"] == "application/problem+json"
    assert ana.get("/v1/memories").json()["items"] == []


def test_batches_and_rates_are_limited(ana, folder):
    assert ana.post("/v1/messages/batch", json={"messages": [FACT] * 1001}).status_code == 422
    slow = Server(folder.location, "--rate-limit", "3")
    try:
        one, other = slow.client("ana"), slow.client("ben")
        replies = [one.get("/v1/whoami") for _ in range(4)]
        assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
        assert int(replies[-1].headers["retry-after"]) > 0 and other.get("/v1/whoami").status_code == 200
    finally:
        slow.stop()


def test_a_write_with_an_idempotency_key_happens_once(server, ana):
    def send(text="Has anyone fed Zanzibar?"):
        return ana.post("/v1/messages", json={"text": text}, headers={"Idempotency-Key": "k1"})

    with ThreadPoolExecutor(6) as pool:
        assert {item.status_code for item in pool.map(lambda _: send(), range(6))} <= {200, 409}
    (message,) = ana.get("/v1/messages").json()["items"]
    assert (send().json()["id"], send("Other.").status_code) == (message["id"], 422)
    ana.post("/v1/memories", json={"text": "The dog is called Zanzibar."}, headers={"Idempotency-Key": "k2"})
    assert ana.post("/v1/forget", json={"about": "Zanzibar"}).json()["verified"]
    assert send().status_code == 409 and b"Zanzibar" not in bytes_in(server.location)


def test_no_secret_or_content_reaches_the_store_logs_metrics_or_errors(server, tenant, ana):
    secret = made_up.token()
    text = f"The wombatburg deploy uses {secret} to push."
    replies = [
        ana.post(
            "/v1/memories", json={"text": text, "metadata": {secret: secret}}, headers={"Idempotency-Key": secret}
        ),
        ana.post("/v1/memories", json={"text": [secret], secret: 1}),
        ana.post("/v1/messages", json={"text": text, "ref": secret}, headers={"Wellkept-Session": secret}),
        ana.get(f"/v1/memories/{secret}?after={secret}"),
        ana.post(f"/v1/ingest?name={secret}.md", content=text),
        ana.patch(f"/api/assistant-memory/{tenant}", json={"fact": text}),
        ana.post("/api/conversations/c/files", files={"file": (f"{secret}.txt", text.encode("utf-16"))}),
        ana.post(f"/api/conversations/{secret}/files", files={"file": ("a", b"a")}),
    ]
    observed = server.log() + ana.get("/metrics").text
    assert 'route="/v1/memories/{id}"' in observed and "POST /v1/memories 200" in observed
    assert "wombatburg" not in observed and "wkept_" not in observed
    assert secret[4:] not in observed + "".join(reply.text for reply in replies)
    assert not any(secret[4:].encode(codec) in bytes_in(server.location) for codec in ("utf-8", "utf-16-le"))


def test_mcp_over_http_acts_as_the_token(server, tenant):
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    async def call(user, tool, **arguments):
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {server.token(user, tenant)}"})
        async with http, Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client:
            return str((await client.call_tool(tool, arguments)).content)

    async def both():
        await call("ana", "remember", **FACT)
        return [await call(user, "recall", query="brand colour") for user in ("ana", "ben")]

    assert ["teal" in item for item in anyio.run(both)] == [True, False]


def test_two_servers_on_one_postgresql_see_each_others_writes_and_erasures(team_store):
    servers = [Server(team_store.location) for _ in range(2)]
    try:
        one, other = (server.client() for server in servers)
        assert other.get("/readyz").status_code == 200
        for text in ("The staging host is quokkaville.", "I am currently working on the quokkaville report."):
            one.post("/v1/memories", json={"text": text})
        file = one.post("/api/conversations/c/files", files={"file": ("a.txt", b"hello")}).json()
        assert len(other.post("/v1/recall", json={"query": "quokkaville"}).json()["items"]) == 2
        assert other.get(f"/api/files/{file['id']}/history").json()["items"][0]["hash"] == file["hash"]
        assert one.post("/v1/forget", json={"about": "quokkaville"}).json()["verified"]
        assert other.post("/v1/recall", json={"query": "quokkaville"}).json()["items"] == []
    finally:
        for server in servers:
            server.stop()


def test_schemathesis_finds_no_failure_and_no_reply_outside_the_schema(server, tenant, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", "--checks", checks]
    # A tenant's admin, whose token no generated call can erase.
    headers = ["-H", f"Authorization: Bearer {server.token('fuzzer', tenant, role='admin')}"]
    fixed = [part for name in ("Tenant", "User", "Role") for part in ("-H", f"Wellkept-{name}: ")]
    options = ["--max-examples", "8", "--seed", "1", "--phases", "fuzzing", "--suppress-health-check", "all"]
    done = subprocess.run(
        [*command, *headers, *fixed, *options], capture_output=True, text=True, cwd=tmp_path, check=False
    )
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-2000:]


def test_an_import_can_stream_its_progress_and_ends_with_its_report(server, ana, tenant):
    rows = b"role,text\nassistant,The kiln is hot.\nassistant,The glaze is blue.\n"
    reply = ana.post("/v1/import/stream", params={"name": "talk.csv"}, content=rows, headers={"Idempotency-Key": "k"})
    *steps, last = map(json.loads, reply.text.splitlines())
    assert steps and all(step["done"] <= step["total"] for step in steps) and last["report"]["messages"] == 2
    assert ana.post("/v1/forget", json={"about": "kiln"}).json()["verified"]
    unknown = ana.post("/v1/import/stream", params={"name": "a.txt"}, content=b"Plain words.")
    assert unknown.status_code == 422 and "not known" in unknown.json()["detail"]
    with server.client("ana", tenant, role="reader") as reader:
        assert reader.post("/v1/import/stream", params={"name": "talk.csv"}, content=rows).status_code == 403
