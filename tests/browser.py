"""The console in real Chromium, as its tests drive it."""

import os
from pathlib import Path

from playwright.sync_api import expect

DESKTOP, PHONE = {"width": 1240, "height": 800}, {"width": 375, "height": 740}
MENU = ("Memories", "Review", "Agenda", "Profile", "Sessions", "Subjects", "Files", "Agent view", "Import & export")
MENU += ("Forget", "Metrics", "Audit log")
expect.set_options(timeout=30_000)


class Console:
    """A tab, and `mem`, a handle on the store behind it."""

    def __init__(self, page, url, mem):
        self.page, self.url, self.mem = page, url, mem
        self.main, self.dialog = page.get_by_role("main"), page.get_by_role("dialog")
        self.toast, self.rows = page.locator("#toast"), page.locator("main .item")
        self.title = page.get_by_role("heading", level=1)

    def sign_in(self, at="", *, project="", role="writer"):
        """`at` is the address to open, after the #."""
        token = self.mem.create_token(role=role, days=1)[0]
        view = f"project:{project}" if project else "all"
        self.page.goto(f"{self.url}/healthz")
        self.page.evaluate("given => Object.assign(sessionStorage, given)", {"token": token, "view": view})
        self.page.goto(f"{self.url}/#{at}")
        expect(self.title).to_be_visible()

    def visit(self, address, title):
        self.page.evaluate("address => location.hash = address", address)
        self.wait_for(title)

    def go(self, title):
        self.page.get_by_role("navigation").get_by_role("link", name=title).click()
        self.wait_for(title)

    def wait_for(self, title):
        expect(self.title).to_have_text(title)
        self.settle()

    def settle(self):
        expect(self.page.locator("[aria-busy]")).to_have_count(0)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def press(self, name, within=None):
        """By the keyboard: a test's clicks can follow each other as fast as a double click's."""
        control = self.button(name, within)
        expect(control).to_be_enabled()
        control.press("Enter")

    def double_click(self, control):
        """Twice on the same spot, whatever has come there, dated 150 ms apart however busy the machine is."""
        control.scroll_into_view_if_needed()
        box, mouse = control.bounding_box(), self.page.context.new_cdp_session(self.page)
        spot = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left", "clickCount": 1}
        start = self.page.evaluate("Date.now()") / 1000

        def click(at):
            for type in ("mousePressed", "mouseReleased"):
                mouse.send("Input.dispatchMouseEvent", {"type": type, "timestamp": at, **spot})

        click(start)
        expect(self.toast).not_to_be_empty()  # the worst case: the first has been answered
        self.settle()
        click(start + 0.15)

    def choose_view(self, label):
        self.page.get_by_label("Project", exact=True).select_option(label=label)
        self.settle()

    def search(self, words):
        self.page.get_by_role("searchbox").fill(words)
        self.page.keyboard.press("Enter")
        self.settle()

    def choose_file(self, name, content):
        self.page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": content})

    def download(self, label):
        with self.page.expect_download() as started:
            self.press(label)
        return started.value.path().read_bytes()

    def memory(self, words):
        (found,) = self.mem.list(status=None, all_projects=True, contains=words)
        return found

    def picture(self, name):
        if folder := os.environ.get("WELLKEPT_TEST_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}.png"))
