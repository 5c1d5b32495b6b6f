import re

import psutil
from servers import eventually
from serving import Server


def test_workers_share_the_store_and_their_counts_and_end_with_the_server(tmp_path):
    server = Server(tmp_path / "store", "--workers", "2")
    try:
        workers = [
            child for child in psutil.Process(server._process.pid).children() if "spawn_main" in str(child.cmdline())
        ]
        assert len(workers) == 2
        with server.client() as ana:
            ana.headers["Connection"] = "close"
            for number, resting in enumerate(workers):
                resting.suspend()  # so that the other one answers
                try:
                    assert ana.post("/v1/messages", json={"text": f"Step {number}.", "role": "tool"}).is_success
                finally:
                    resting.resume()
            assert len(ana.get("/v1/messages").json()["items"]) == 2
            eventually(
                lambda: re.search(r'method="POST",route="/v1/messages",status="20."} 2.0', ana.get("/metrics").text)
            )
        assert server.log().count("POST /v1/messages") == 2
    finally:
        server.stop()
    assert not any(worker.is_running() for worker in workers)
