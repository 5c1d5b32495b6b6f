"""What holds on every page. Set WELLKEPT_TEST_SCREENSHOTS to a folder to keep pictures of them."""

import signal
import subprocess
import sys

from axe_playwright_python.sync_playwright import Axe
from browser import DESKTOP, MENU, PHONE, Console
from playwright.sync_api import expect
from studio import MARKUP

AXE = Axe()
# Only colours differ between the themes.
BY_COLOUR = {"runOnly": ["color-contrast", "link-in-text-block"]}
VIOLATIONS = """async options => (await axe.run({resultTypes: ["violations"], ...options})).violations
    .map(rule => [rule.id, rule.nodes.slice(0, 3).map(node => node.html + node.failureSummary)])"""


def every_page(console):
    """Show each page and dialog in turn, and yield its name."""
    page, report = console.page, console.memory("reports DOCX")
    receipt = console.mem.forget(console.memory("Maya").id)
    console.mem.scoped(project="harbor-site").observe("The mockups are due next Friday. todo: get the photos")
    console.sign_in()
    for title in MENU:
        console.visit(page.locator("nav a", has_text=title).get_attribute("href"), title)
        yield title.split()[0].lower()
    console.visit(f"memory/{report.id}", "Memory")
    yield "memory"
    console.press("Move…")
    yield "move"
    console.press("Cancel")
    console.visit(f"message/{report.supports[0]}", "Conversation")
    yield "conversation"
    console.visit(f"file/{console.mem.files(name='scope.md', all_projects=True)[0].id}", "scope.md")
    yield "file"
    console.visit(f"receipt/{receipt.id}", "Receipt")
    yield "receipt"
    console.visit("transfer", "Import & export")
    console.choose_file("notes.csv", b"text\nThe kiln is in the barn.\nThe studio opens at nine.\n")
    console.button("Import").scroll_into_view_if_needed()
    yield "import-preview"
    console.visit("subject/Harbor Labs", "Harbor Labs")
    yield "subject"
    console.press("Erase all about them")
    expect(console.dialog).to_be_visible()
    yield "erase"
    console.press("Cancel")
    page.evaluate("sessionStorage.clear()")
    console.visit("memories", "wellkept")
    yield "sign-in"


def test_every_page_passes_an_accessibility_check_in_both_themes_and_fits_a_phone(console):
    page, found = console.page, {}
    for name in every_page(console):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.axe_script)
        for theme, options in (("light", {}), ("dark", BY_COLOUR)):
            page.emulate_media(color_scheme=theme)
            found[name, theme] = page.evaluate(VIOLATIONS, options)
            console.picture(f"{name}-{theme}")
        page.set_viewport_size(PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], name
        console.picture(f"{name}-phone")
        page.set_viewport_size(DESKTOP)
    assert len(found) == 42 and {where: rules for where, rules in found.items() if rules} == {}


def test_on_a_phone_the_menu_shows_every_page(console):
    page = console.page
    page.set_viewport_size(PHONE)
    console.sign_in()
    console.button("Menu").click()
    for title in MENU:
        expect(page.get_by_role("navigation").get_by_role("link", name=title)).to_be_in_viewport(ratio=1)
    console.picture("menu-phone")
    console.go("Audit log")
    expect(page.get_by_role("navigation")).to_be_hidden()


def test_stored_text_stays_text(console):
    memory = console.memory("onerror")
    work = console.mem.scoped(project="<b>bold</b>")
    work.upload_file("chat", "<i>.md", MARKUP.encode())
    work.remember(f"Also: {MARKUP}", source="tool", scope="project")
    console.sign_in(f"memory/{memory.id}")
    expect(console.main).to_contain_text(MARKUP)
    console.press("Forget")
    expect(console.dialog).to_contain_text(MARKUP)
    console.press("Cancel")
    for title in ("Memories", "Sessions", "Agent view", "Audit log", "Review"):
        console.go(title)
        if title == "Review":
            console.press("Show more")
        expect(console.main).to_contain_text(MARKUP)
    console.visit(f"session/{console.mem.history(session='markup')[0].id}", "Conversation")
    expect(console.main.locator(".turn > .text")).to_have_text([MARKUP, MARKUP])
    console.go("Import & export")
    console.choose_file("<i>.csv", f"text\nLikewise: {MARKUP}\n".encode())
    expect(console.main).to_contain_text("What <i>.csv would add")
    console.visit(f"subject/{MARKUP.split('/')[0]}", MARKUP.split("/")[0])
    console.go("Files")
    console.rows.filter(has_text="<b>bold</b>").click()
    console.wait_for("<i>.md")
    expect(console.main).to_contain_text(MARKUP)
    expect(console.main.locator("img, script, b, i")).to_have_count(0)


def test_ui_opens_signed_in_with_helpful_empty_pages_and_its_token_ends_with_it(page, folder):
    command = [sys.executable, "-m", "wellkept", "ui", "--no-browser", "--store", folder.location]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=folder.location.parent) as process:
        try:
            page.goto(process.stdout.readline().strip(), timeout=90_000)
            console = Console(page, None, None)
            for title in (*MENU[:6], "Forget", "Metrics"):
                console.go(title)
                expect(page.locator(".empty")).to_be_visible()
            assert "token" not in page.url
            console.press("Theme")
            expect(page.locator("html")).to_have_css("color-scheme", "dark")
            console.press("Sign out")
            page.get_by_label("Token").fill("wrong")
            console.press("Sign in")
            expect(page.get_by_role("alert")).to_contain_text("not valid")
        finally:
            process.send_signal(signal.SIGINT)
    assert [event.action for event in folder.open().events()] == ["token-created", "token-revoked"]
