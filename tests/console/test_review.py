"""The review: every project, each kind of answer, and taking answers back."""

from datetime import UTC, datetime

from playwright.sync_api import expect
from studio import GUESSES

WAITING = GUESSES + 6


def card(console, words):
    return console.main.get_by_role("article").filter(has_text=words)


def waiting(console):
    return len(console.mem.review(all_projects=True))


def test_it_covers_every_project_and_can_keep_both(console):
    console.sign_in("review", project="atlas-shop")
    expect(console.page.get_by_role("link", name="Review")).to_contain_text(str(WAITING))
    expect(card(console, "45 days")).to_contain_text("harbor-site")
    expect(card(console, "Android 14")).to_contain_text("vireo-app")
    console.press("Keep both", card(console, "Android 14"))
    expect(card(console, "Android 14")).to_contain_text("Kept both")
    assert [console.memory(f"Android {version}").status for version in (12, 14)] == ["current", "current"]
    expect(console.page.get_by_role("link", name="Review")).to_contain_text(str(WAITING - 1))
    console.press("Undo")
    expect(console.toast).to_contain_text("Undone")
    assert console.memory("Android 12").disputed and console.memory("Android 14").status == "conflicted"


def test_a_double_click_decides_one_card(console):
    console.sign_in("review")
    for decided, (part, answer) in enumerate([("login", "Confirm"), ("search", "Reject")], 1):
        console.double_click(console.button(answer, card(console, f"the {part} page")))
        console.press("Dismiss")
        expect(console.main.locator(".answered")).to_have_count(decided)
    console.page.reload()
    console.wait_for("Review")
    assert waiting(console) == WAITING - 2


def test_bulk_choices_and_their_undo(console):
    page = console.page
    console.sign_in("review")
    bar = page.get_by_role("group", name="The selected")
    page.get_by_label("Show", exact=True).select_option("pending")
    expect(card(console, "disagree")).to_have_count(0)
    page.get_by_label("Select all shown").check()
    card(console, "the login page").get_by_role("checkbox").uncheck()
    expect(console.button("Keep both", bar)).to_be_disabled()
    console.press("Reject", bar)
    expect(console.toast).to_contain_text("Rejected: 19 memories.")
    assert waiting(console) == WAITING - 19 and console.memory("Perhaps login").status == "pending"
    console.press("Undo all")
    expect(console.toast).to_contain_text("Undone: 19 answers.")
    assert waiting(console) == WAITING


def test_the_keyboard(console):
    keyboard = console.page.keyboard
    console.sign_in("review")
    keyboard.type("cjcc")  # no card has the focus at first, and an answer does not move it
    expect(card(console, "45 days")).to_contain_text("The new one stands")
    keyboard.type("jbjrjx")
    expect(console.main.locator(".result")).to_have_text(["The new one stands", "Kept both", "Rejected"])
    expect(console.main).to_contain_text("1 selected")
    assert waiting(console) == WAITING - 3 and console.memory("30 days").status == "superseded"
    keyboard.type("uuu")
    expect(console.main.locator(".answered")).to_have_count(0)
    assert waiting(console) == WAITING and console.memory("30 days").disputed


def test_an_invitation_is_accepted_here(console):
    ben = console.mem.scoped(user="ben", project="pottery")
    ben.remember("The kiln is in the barn.", scope="project")
    ben.share_project("pottery", "ana")
    console.sign_in("review")
    expect(console.main).to_contain_text("ben invites you to the project pottery")
    console.press("Accept")
    expect(console.main).not_to_contain_text("invites you")
    console.wait_for("Review")
    assert console.mem.invitations() == []


def test_what_expired_unannounced_can_be_kept(console, folder):
    then = folder.open(tenant="studio", user="ana", clock=lambda: datetime(2020, 1, 1, tzinfo=UTC))
    id = then.remember("The kiln is in the barn.", type="semantic").memory.id
    console.sign_in("review")
    console.page.get_by_label("Show", exact=True).select_option("expired")
    console.press("Confirm", card(console, "kiln"))
    expect(card(console, "kiln").locator(".result")).to_be_visible()
    assert console.mem.get(id).status == "current"
