"""An answer is to what the page showed, and a page keeps what was typed and chosen."""

import json
import re

from playwright.sync_api import expect
from studio import GUESSES


def test_an_answer_to_a_state_that_has_passed_is_refused(console):
    console.sign_in("review")
    card = console.main.get_by_role("article").filter(has_text="45 days")
    console.mem.scoped(project="harbor-site").confirm(console.memory("45 days").id)
    console.press("Keep this", card)
    expect(console.toast).to_contain_text("has changed meanwhile")
    expect(card).to_contain_text("Settled meanwhile")
    assert console.memory("45 days").status == "current"

    standing = console.memory("Vireo demo Friday")
    console.visit(f"memory/{standing.id}", "Memory")
    work = console.mem.scoped(project="vireo-app")
    challenger = work.remember("Vireo wants a demo every Monday.", source="agent", replaces=standing.id).memory
    console.press("Still true")
    expect(console.toast).to_contain_text("has changed meanwhile")
    expect(console.main).to_contain_text("every Monday")
    assert work.get(challenger.id).status == "conflicted"
    console.press("Keep this, and reject what disputes it")
    expect(console.toast).to_contain_text("was rejected")
    assert work.get(challenger.id).status == "invalidated"
    console.go("Audit log")
    console.search("rejected")
    expect(console.page.locator("tbody tr")).to_contain_text(["every Monday"])


def test_the_chosen_place_and_typed_words_stay(console):
    page, box = console.page, console.page.get_by_label("Something to remember")
    console.sign_in()
    page.get_by_label("Save to").select_option(label="A new project…")
    page.get_by_label("The new project's name").fill("pottery")
    for text in ("The kiln is in the barn.", "The glaze is celadon."):
        box.fill(text)
        console.press("Remember")
        expect(console.rows.first).to_contain_text(text)
        expect(box).to_have_value("")
    assert [console.memory(word).project for word in ("kiln", "celadon")] == ["pottery"] * 2
    box.fill("Half a thought")
    console.choose_view("vireo-app")
    expect(page.get_by_label("Save to")).to_have_value("project:vireo-app")
    expect(box).to_have_value("Half a thought")

    console.visit(f"memory/{console.memory('kiln').id}", "Memory")
    page.get_by_label("It should say").fill("The kiln is in the shed.")
    console.press("Pin")
    expect(console.button("Unpin")).to_be_visible()
    expect(page.get_by_label("It should say")).to_have_value("The kiln is in the shed.")

    console.choose_view("All my projects")
    console.go("Files")
    page.get_by_label("Upload to").select_option(label="pottery")
    for name in ("one.txt", "two.txt"):
        console.choose_file(name, b"Hello.")
        expect(console.rows.filter(has_text=name)).to_contain_text("pottery")


def test_the_next_user_finds_no_search_prompt_or_draft(console):
    page = console.page
    console.sign_in()
    console.search("harbor")
    page.get_by_label("Something to remember").fill("Half a thought")
    console.go("Agent view")
    page.get_by_label("A prompt").fill("harbor's fees")
    console.go("Files")
    console.press("Sign out")
    page.go_back()
    page.get_by_label("Token").fill(console.mem.scoped(user="ben").create_token()[0])
    console.press("Sign in")
    expect(page.get_by_label("A prompt")).to_have_value("")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("")
    expect(page.get_by_label("Something to remember")).to_have_value("")


def test_long_lists_keep_the_readers_place(console):
    page = console.page
    console.sign_in("review")
    cards = console.main.get_by_role("article")
    cards.nth(19).focus()
    page.keyboard.press("j")
    expect(cards.nth(20)).to_be_focused()
    expect(cards).to_have_count(GUESSES + 6)

    (message,) = console.mem.history(all_projects=True, contains="zeppelin")
    console.visit(f"message/{message.id}", "Conversation")
    earlier, first = console.main.get_by_role("button", name="Show earlier"), page.locator(".turn", has_text="Step 30 ")
    earlier.focus()
    top = first.bounding_box()["y"]
    earlier.press("Enter")
    expect(first).to_be_focused()
    assert abs(first.bounding_box()["y"] - top) < 2
    console.go("Files")
    page.go_back()
    expect(page.locator(".turn").first).to_contain_text("Step 0 ")


def test_the_real_hit_comes_first(console):
    console.mem.scoped(project="northwind").remember("The database is PostgreSQL 16.")
    others = [f"The {name} database is backed up nightly." for name in ("orders", "stock", "staff")]
    console.mem.scoped(project="atlas-shop").remember_many(others)
    console.sign_in()
    for words, found in (("northwind database", "PostgreSQL 16"), ("greSQ", "PostgreSQL 16"), ("etlif", "Netlify")):
        console.search(words)
        expect(console.rows.first).to_contain_text(found)
    console.go("Sessions")
    console.search("eppeli")
    expect(console.rows.first).to_contain_text("zeppelin")


def test_what_a_message_asks_for_can_be_given_on_the_page(console):
    page = console.page
    console.sign_in("transfer")
    records = [{"memory": f"Keeps bees in {town}", "user_id": user} for user, town in (("al", "Bath"), ("bo", "Ely"))]
    console.choose_file("mem0.json", json.dumps(records).encode())
    expect(console.main).to_contain_text("Name the user to import from")
    page.get_by_label("The user to import from").fill("bo")
    page.keyboard.press("Tab")
    console.press("Import")
    expect(console.main).to_contain_text("Imported mem0.json")
    assert "Ely" in console.memory("bees").text

    console.go("Files")
    console.choose_file("menu.txt", "café crème".encode("cp1252"))
    expect(console.toast).to_contain_text(re.compile("It was read as (cp|iso)"))
    console.press("Choose the encoding")
    page.get_by_label("Encoding", exact=True).fill("cp1252")
    console.press("Read it again")
    expect(console.toast).to_contain_text("version 2")
    assert console.mem.read_file(console.mem.files(name="menu.txt")[0].id).decode() == "café crème"


def test_an_old_guess_shows_what_it_would_replace(console):
    work = console.mem.scoped(project="heron-gallery")
    guess = work.remember("The logo is round.", source="inference").memory
    newer = work.remember("The logo is square.").memory
    assert (work.get(guess.id).status, newer.status) == ("pending", "current")
    console.sign_in(f"memory/{guess.id}")
    console.press("Confirm")
    expect(console.main).to_contain_text(newer.text)
    assert work.get(newer.id).status == "current"
    console.press("Confirm")
    expect(console.toast).to_contain_text("Confirmed.")
    assert work.get(newer.id).status == "superseded"
