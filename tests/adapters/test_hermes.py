import json
from pathlib import Path

import made_up


def test_the_provider_under_hermess_own_manager(run_script, folder):
    secret = made_up.token()
    seen = json.loads(
        run_script(Path(__file__).with_name("hermes_tour.py"), folder.location, f"Use {secret}", peer=True)
    )
    assert "memory-context" not in seen["prefetch"]
    assert "Porto" in seen["prompt"]
    assert seen["remember"]["result"].startswith("accept")
    assert "Monday" in seen["recall"]["result"]
    assert "error" in seen["mistake"] and "error" in seen["cron"]
    assert seen["visitor"] == ""
    assert not any(map(folder.holds, [secret, "Oslo", "kettle"]))
    mem = folder.open()
    assert "agent" in [each.source for each in mem.list()]
    assert "".join(each.text for each in mem.history(session="two", role="assistant")).count("word") == 5000
