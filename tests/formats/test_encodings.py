import json
import re
import subprocess
import sys
import tarfile
from datetime import UTC, datetime
from io import BytesIO

import made_up
import pytest

import wellkept

LONG = "A plain line of text.\n" * 60_000
SAVED = [
    ("Biuro w Łodzi", "cp1250"),
    ("Příliš žluťoučký kůň úpěl ďábelské ódy.", "cp1250"),
    ("Şirket İstanbul'da, toplantı salı günü.", "cp1254"),
    ("Офис находится в Москве.", "cp1251"),
    ("I work with José at the café", "cp1252"),
    ("The budget is £500.", "cp1252"),
    ("Don’t use “smart” quotes – ever.", "cp1252"),
    ("I live in São Paulo.", "cp1252"),
    ("会議は火曜日の午後に東京で行われます。", "cp932"),
    ("Biuro w Łodzi", "utf-16"),
    ("I live in Porto.", "utf-16-le"),
    ("I live in Porto.", "utf-16-be"),
]


def command(*arguments, given=b""):
    return subprocess.run([sys.executable, "-m", "wellkept", *arguments], input=given, capture_output=True, check=True)


@pytest.mark.parametrize(("text", "encoding"), SAVED)
def test_files_and_uploads_are_decoded_alike_and_the_report_names_the_encoding(local, tmp_path, text, encoding):
    (tmp_path / "a.txt").write_text(text, encoding=encoding)
    (note,) = local.ingest(tmp_path / "a.txt").notes
    named = re.match(r"a\.txt was read as (\S+)\. ", note)[1]
    assert text.encode(encoding).decode(named) == text, "code pages may agree on all of a text's letters"
    assert [message.text for message in local.history()] == [text]
    assert local.read_file(local.upload_file("chat", "a.txt", text.encode(encoding)).id) == text.encode()


@pytest.mark.parametrize("text", ["BMW is José's car.", "MZ: a +AGE- b", "Café"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_utf8_is_never_taken_for_anything_else(local, tmp_path, text, encoding):
    (tmp_path / "a.txt").write_text(text, encoding=encoding)
    assert local.ingest(tmp_path / "a.txt").notes == [] and local.history()[0].text == text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_the_only_accent_may_come_after_the_first_megabyte(local, tmp_path, encoding):
    (tmp_path / "a.jsonl").write_text(f'{{"text": "Hi.", "pad": {json.dumps(LONG)}}}\n{{"text": "José"}}', encoding)
    local.ingest(tmp_path / "a.jsonl")
    assert local.history()[-1].text == "José"


def test_a_named_encoding_overrules_the_detector(folder, local, tmp_path):
    (tmp_path / "a.csv").write_text("memory\nThe office is in Łódź.\n", encoding="cp852")
    assert local.import_from(tmp_path / "a.csv", encoding="cp852").notes == []
    assert [memory.text for memory in local.list()] == ["The office is in Łódź."]
    command("ingest", "--encoding", "cp852", "--store", folder.location, "--project", "", given="Łódź".encode("cp852"))
    assert folder.open().history()[-1].text == "Łódź"


@pytest.mark.parametrize("encoding", ["klingon", "base64", "idna", "", 7])
def test_what_is_no_text_encoding_is_refused(local, tmp_path, encoding):
    (tmp_path / "a.md").write_text("Hello.")
    for read in (local.ingest, local.import_from):
        with pytest.raises(wellkept.BadInput, match="text encoding"):
            read(tmp_path / "a.md", encoding=encoding)


def test_a_file_that_does_not_fit_the_named_encoding_is_reported(local, tmp_path):
    (tmp_path / "a.md").write_text("Hello.")
    assert "not utf-16" in local.ingest(tmp_path / "a.md", encoding="utf-16").problems[0]


@pytest.mark.parametrize(
    ("content", "encoding", "offset"),
    [(b"Ask Jos\xe9 now.", "utf-8", 7), (b"Ask Jos\xc3\xa9.", "ascii", 7), ("Ask Al.".encode("utf-16")[:-1], None, 14)],
)
def test_bytes_that_do_not_fit_the_encoding_are_never_replaced_silently(local, tmp_path, content, encoding, offset):
    (tmp_path / "a.md").write_bytes(content)
    for read in (local.ingest, local.import_from):
        assert f"offset {offset}. They were read as U+FFFD" in read(tmp_path / "a.md", encoding=encoding).notes[-1]
    assert local.history()[0].text.startswith("Ask ")


def test_the_report_names_the_encoding_of_an_export_that_was_saved_again(local, tmp_path):
    local.observe("Has José called?")
    local.export(tmp_path / "a.jsonl")
    (tmp_path / "b.jsonl").write_text((tmp_path / "a.jsonl").read_text("utf-8"), "utf-16")
    with wellkept.open(tmp_path / "new", clock=lambda: local.history()[0].at) as new:
        assert new.import_from(tmp_path / "b.jsonl").notes[-1].startswith("b.jsonl was read as utf-16.")
        assert new.history()[0].text == "Has José called?"


def test_a_coloured_log_is_text():
    log = "\x1b[32mPASSED\x1b[0m a\n"
    assert command("scrub", given=log.encode()).stdout.decode() == log


def test_a_binary_file_is_reported(local, tmp_path):
    (tmp_path / "a.txt").write_bytes(bytes(range(256)))
    assert "not text" in local.ingest(tmp_path / "a.txt").problems[0]


def test_settings_the_scrub_filter_and_a_hooks_event_are_decoded_too(folder, tmp_path):
    (tmp_path / "settings.toml").write_text("[scrub]\nextra_patterns = ['Biuro w Łodzi']", encoding="cp1250")
    scrubbed = command("scrub", "--config", tmp_path / "settings.toml", given="Biuro w Łodzi\r\nZoë".encode("utf-16"))
    assert scrubbed.stdout.decode() == "[REDACTED]\r\nZoë"
    event = {"hook_event_name": "Stop", "session_id": "s", "cwd": str(tmp_path), "last_assistant_message": "Ask José."}
    given = json.dumps(event, ensure_ascii=False).encode("utf-16")
    command("hook", "claude-code", "--store", folder.location, given=given)
    assert [message.text for message in folder.open().history(all_projects=True)] == ["Ask José."]


@pytest.mark.parametrize(
    ("before", "after", "encoding"),
    [
        ("The key is ", " at the café", "cp1252"),
        ("BMW sent José to the café with ", "", "cp1252"),
        ("A\0few\0stray\0NULs ", " café", "cp1252"),
        ("A=1\0B=2\0KEY ", "\0" * 500, "utf-8"),
        ("\1\2\3\4 a log \x81\x8d ", " \5\6", "latin-1"),
        ("The key is ", "", "utf-16-le"),
        ("The key is ", "", "utf-32"),
        ("\1\2\3 The key is ", " \4", "utf-16"),
    ],
)
def test_an_upload_that_may_be_text_is_scrubbed(local, before, after, encoding):
    file = local.upload_file("chat", "a", f"{before}{made_up.token()}{after}".encode(encoding))
    assert local.read_file(file.id).decode("utf-8" if file.is_text else encoding) == f"{before}[REDACTED]{after}"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-8"])
def test_an_upload_that_is_cut_off_within_a_character_is_scrubbed(local, encoding):
    file = local.upload_file("chat", "a", f"The key is {made_up.token()} at the café".encode(encoding)[:-1])
    assert "[REDACTED]" in local.read_file(file.id).decode("utf-8" if file.is_text else encoding, errors="replace")


def test_a_stray_nul_in_markdown_is_dropped(local, tmp_path):
    (tmp_path / "CLAUDE.md").write_text("- Never push directly to main.\0\n")
    local.import_from(tmp_path / "CLAUDE.md")
    assert [memory.text for memory in local.list()] == ["Never push directly to main."]


def test_an_archive_or_a_pdf_is_kept_as_it_is(local):
    packed, text = BytesIO(), f"The key is {made_up.token()}".encode()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        member = tarfile.TarInfo("a.txt")
        member.size = len(text)
        archive.addfile(member, BytesIO(text))
    for content in (packed.getvalue(), b"%PDF-1.4 " + text):
        assert local.read_file(local.upload_file("chat", "a", content).id) == content


@pytest.mark.parametrize("last", ["I use Vim.", '"I use Vim."'])
def test_a_quote_that_is_never_closed_costs_only_its_row(local, tmp_path, last):
    (tmp_path / "a.csv").write_text(f'memory,id\n"I prefer tea.,1\nI live in Porto.,2\n{last},3\n')
    (problem,) = local.import_from(tmp_path / "a.csv").problems
    assert "line 2" in problem and "never closed" in problem
    assert [memory.text for memory in local.list()] == ["I live in Porto.", "I use Vim."]


def test_a_quoted_cell_may_span_lines_and_a_header_may_hold_a_comma(local, tmp_path):
    (tmp_path / "a.csv").write_text('Notes\ntext;cost, EUR\n"I live\nin Porto.";1,5\n"I use Vim.')
    assert "line 5" in local.import_from(tmp_path / "a.csv").problems[0]
    assert [message.text for message in local.history()] == ["I live\nin Porto."]


@pytest.mark.parametrize("at", ["Mon May 08 2023 15:56:00 GMT+0200", "2023-5-8 8:56 EST", "8.5.2023 13:56 UTC"])
def test_a_date_keeps_its_zone(local, tmp_path, at):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Hi.", "at": at}))
    local.ingest(tmp_path / "a.jsonl")
    assert local.history()[0].at == datetime(2023, 5, 8, 13, 56, tzinfo=UTC)


@pytest.mark.parametrize("at", ["May 2023", "8 May", "yesterday", "2023-13-01", "30 February 2023"])
def test_a_date_is_never_completed_or_mended_by_guessing(local, tmp_path, at):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Hi.", "at": at}))
    assert "date cannot be read" in local.ingest(tmp_path / "a.jsonl").problems[0]
