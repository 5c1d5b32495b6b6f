import pytest

from wellkept.shell.commands import programs
from wellkept.shell.failures import error_key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("src/a.ts(12,5): error TS2345: bad argument", "lib/b.ts(7,19): error TS2345: bad argument"),
        ("2031-01-02T10:00:01Z ERROR job 9f8e7d6c5b failed", "2031-03-04T08:15:59Z ERROR job 0a1b2c3d4e failed"),
        ("Error: open C:\\Users\\ana\\x.lock: denied", "Error: open /home/ben/x.lock: denied"),
        ("Exit code 1\nKeyError: 'URL'\n3 failed in 1.2s", "\x1b[31mKeyError: 'URL'\x1b[0m\n1 failed in 14.9s"),
        ("request req_8Hs72KqP timed out after 3012ms", "request req_Zx91LmQ4 timed out after 3140ms"),
        ("Error: worker 412 exited unexpectedly", "Error: worker 98113 exited unexpectedly"),
        ("[207] FATAL: lock is held by pid 503", "[31] FATAL: lock is held by pid 7788"),
        ("collected 3 items\nSegmentation fault", "collected 9 items\nstarting\nSegmentation fault"),
    ],
)
def test_paths_ids_and_times_do_not_tell_errors_apart(one, other):
    assert error_key(one) == error_key(other) != ""


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("No module named 'yaml'\nImportError", "No module named 'requests'\nImportError"),
        ("ModuleNotFoundError: No module named 'yaml'", "ModuleNotFoundError: No module named 'toml'"),
        ("error: server returned 404", "error: server returned 503"),
        ("fetch failed: 403 Forbidden", "fetch failed: 401 Forbidden"),
        ("error[E0308]: mismatched types", "error[E0502]: mismatched types"),
        ("KeyError: 'a_b'\nExit code 1", "TypeError: not callable\nExit code 1"),
    ],
)
def test_different_errors_differ(one, other):
    assert error_key(one) != error_key(other)


def test_an_output_that_says_nothing_has_no_key():
    assert error_key("") == error_key("Exit code 1") == ""


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("cd api && CI=1 .venv/bin/python -m pytest -x tests/a.py | tail -5", ["pytest"]),
        ("git add . && git commit -m 'a; b | c'", ["git add", "git commit"]),
        ("npm run build", ["npm build"]),
        ("git status; ls -la; sed -n 1,9p a.py", []),
    ],
)
def test_a_command_line_is_known_by_what_it_does(command, named):
    assert programs(command) == named
