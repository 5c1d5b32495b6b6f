"""What a release stored opens, whole, in every later one."""

import json
import shutil
from datetime import datetime
from pathlib import Path

import pytest
from support import RELEASED_FORMATS, as_upgraded

import wellkept


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()[1:-1]]


def includes(today, then):
    """Later releases may add fields."""
    if isinstance(then, dict):
        return isinstance(today, dict) and all(key in today and includes(today[key], then[key]) for key in then)
    return today == then


@pytest.mark.parametrize("version", RELEASED_FORMATS)
def test_a_released_store_and_its_export_open_whole(tmp_path, version):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{version}.zip"), tmp_path)
    now = datetime.fromisoformat(json.loads((tmp_path / "now.json").read_text()))
    who = {"user": "ana", "project": "site", "session": "s", "clock": lambda: now}
    with wellkept.open(tmp_path / "store", **who) as mem, wellkept.open(tmp_path / "new", **who) as new:
        mem.export(tmp_path / "today.jsonl", everything=True)
        today = records(tmp_path / "today.jsonl")
        for line in records(export := tmp_path / "export.jsonl"):
            then = {kind: as_upgraded(record, export) for kind, record in line.items()}
            assert any(includes(each, then) for each in today)
        assert all(check.ok for check in mem.doctor())
        new.import_from(tmp_path / "export.jsonl")
        assert new.list(status=None) == mem.list(status=None)
        for each in (mem, new):
            assert "Berlin" in each.recall("Where do I live? Berlin?")[0].text and "Porto" in each.context()
            assert "barn" in each.search("kiln")[0].text and not each.observe("Hi, Zed.", ref="r").new
