import httpx
from serving import SharedServer
from support import git

import wellkept


def test_an_uploaded_file_is_not_placed_by_where_the_server_keeps_it(tmp_path, monkeypatch):
    monkeypatch.setattr("wellkept.access.tokens.LONGEST_DAYS", 10**6)
    git(tmp_path, "init")
    with wellkept.open(tmp_path / "store") as mem:
        server = SharedServer(mem)
        try:
            headers = {"Authorization": f"Bearer {server.serve(mem)}", "Wellkept-User": "me"}
            httpx.post(f"{server.url}/v1/import?name=CLAUDE.md", content=b"- Use pnpm.", headers=headers, timeout=60)
        finally:
            server.stop()
        assert [(memory.text, memory.source_ref) for memory in mem.list()] == [("Use pnpm.", "CLAUDE.md")]
