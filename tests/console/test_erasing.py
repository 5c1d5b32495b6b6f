"""The erasure's dialog, and receipts."""

import json

from playwright.sync_api import expect


def preview(console, name):
    console.page.get_by_label("Name", exact=True).fill(name)
    console.press("Preview")


def test_a_client_goes_in_one_step_with_project_contact_and_files_and_leaves_a_receipt(console):
    dialog, mem = console.dialog, console.mem
    console.sign_in("forget")
    preview(console, "Harbour Labs")
    expect(dialog).to_contain_text("There is nothing to erase")
    expect(console.button("Erase for good")).to_have_count(0)
    console.press("Harbor Labs")
    expect(dialog).to_contain_text('The project "harbor-site", where it is mostly discussed, stays with')
    expect(dialog).to_contain_text("Dana was named with it, and stays in 1 memory.")
    rows = dialog.get_by_role("list", name="What would be erased").get_by_role("listitem")
    expect(rows.filter(has_text="is Dana").locator(".marks")).to_have_text(["memoryharbor-site", "messageharbor-site"])
    dialog.get_by_label("Also erase all about Dana").check()
    expect(rows.filter(has_text="calls in the morning")).to_contain_text("Personal")
    dialog.get_by_label("Also erase the whole project harbor-site").check()
    expect(dialog).to_contain_text("These are the first 200. 317 more records would go too.")
    expect(dialog).to_contain_text("Nothing related would remain")
    console.press("Erase for good")
    expect(dialog.get_by_role("heading")).to_have_text("Erased and verified")
    console.picture("erased")
    saved = json.loads(console.download("Save the receipt"))
    assert saved["verified"] and saved["counts"] == {"memories": 508, "messages": 8, "files": 1, "projects": 1}
    assert not mem.about("Dana", all_projects=True) and [file.name for file in mem.files(all_projects=True)] == [
        "rates.txt"
    ]
    assert len(mem.scoped(project="vireo-app").list(contains="carousel")) == 25
    console.press("Done")
    expect(console.page.get_by_label("Project", exact=True)).not_to_contain_text("harbor-site")
    console.rows.filter(has_text=saved["id"]).click()
    console.wait_for("Receipt")
    expect(console.main).to_contain_text("508 memories, 8 messages, 1 file, 1 project")
    assert json.loads(console.download("Save the receipt"))["checks"] == saved["checks"]


def test_an_erasure_under_way_cannot_seem_cancelled_and_a_lost_reply_is_said_so(console):
    page, held = console.page, []
    page.set_viewport_size({"width": 375, "height": 320})  # the dialog's body scrolls
    console.sign_in("forget")
    preview(console, "Maya")
    expect(console.dialog).to_be_visible()
    page.route("**/v1/forget", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/forget"):
        console.press("Erase for good")
    expect(console.button("Cancel")).to_be_disabled()
    for _ in range(3):
        page.keyboard.press("Escape")
    expect(console.dialog.get_by_text("This cannot be cancelled.")).to_be_in_viewport(ratio=1)
    held[0].continue_()
    expect(console.dialog).to_contain_text("Erased and verified")
    console.press("Done")
    expect(console.rows).to_have_count(1)

    preview(console, "Birch Press")
    expect(console.dialog).to_be_visible()
    page.route("**/v1/forget", lambda route: (route.fetch(), route.abort()), times=1)
    console.press("Erase for good")
    expect(console.dialog).to_contain_text("It is not known whether this was erased")
    console.press("Close")
    expect(console.rows).to_have_count(2)


def test_a_user_who_erases_themselves_is_warned_and_can_save_the_receipt(console):
    console.mem = console.mem.scoped(user="ben")
    console.mem.observe("The kiln is in the barn.", role="assistant")
    console.sign_in("forget")
    console.page.get_by_label("What to forget").select_option("project")
    preview(console, "harbor-site")
    expect(console.toast).to_contain_text("You have no project called harbor-site.")
    console.page.get_by_label("What to forget").select_option("user")
    preview(console, "ben")
    expect(console.dialog).to_contain_text("You will be signed out")
    expect(console.toast).to_be_empty()
    console.press("Erase for good")
    assert json.loads(console.download("Save the receipt"))["counts"]["messages"] == 1
    console.press("Done")
    expect(console.page.get_by_label("Token")).to_be_visible()


def test_rows_are_kept_and_included_by_their_tick_boxes(console):
    dialog, mem = console.dialog, console.mem.scoped(project="vireo-app")
    for text in ("Okafor Kilns pays monthly.", "Okafor Kilns has moved."):
        mem.observe(text, role="tool")
    file = mem.upload_file("chat", "potters.txt", b"- Okafor Kilns\n- Blue Fern\n- Tide Glaze\n")
    console.sign_in("forget")
    preview(console, "Okafor Kilns")
    expect(dialog.get_by_role("heading")).to_have_text("This would erase 2 messages")
    dialog.get_by_label("Erase: Okafor Kilns pays monthly.").uncheck()
    expect(dialog.get_by_role("list", name="What would be kept")).to_contain_text("pays monthly")
    dialog.get_by_label("Also erase File: potters.txt").check()
    expect(dialog.get_by_role("heading")).to_have_text("This would erase 1 message, 1 file")
    console.picture("keeping")
    console.press("Erase for good")
    expect(dialog).to_contain_text("Erased and verified")
    assert [one.text for one in mem.history() if "Okafor" in one.text] == ["Okafor Kilns pays monthly."]
    assert file not in mem.files()
