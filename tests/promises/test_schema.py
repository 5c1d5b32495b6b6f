"""A format's schema is final once its store is kept here: a change to it needs a new step and a new store."""

import shutil
from contextlib import closing
from pathlib import Path

import apsw
import pytest
from support import RELEASED_FORMATS

import wellkept


def schema(store):
    with closing(apsw.Connection(str(store / "wellkept.db"))) as database:
        rows = database.execute("SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL")
        return {name: sql.split() for name, sql in rows}


@pytest.mark.parametrize("version", RELEASED_FORMATS)
def test_each_kept_store_ends_with_the_schema_of_a_new_one(tmp_path, version):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{version}.zip"), tmp_path)
    for name in ("store", "new"):
        wellkept.open(tmp_path / name).close()
    assert schema(tmp_path / "store") == schema(tmp_path / "new")
