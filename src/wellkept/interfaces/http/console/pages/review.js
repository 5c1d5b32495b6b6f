// What waits for a person, in all their projects.

import { mayWrite } from "../lib/account.js";
import { getAll, lookup, post } from "../lib/api.js";
import { button, checkbox, isTyping, select, tick } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { empty, page } from "../lib/layout.js";
import { paged, slicesOf } from "../lib/lists.js";
import { keep, kept, recount, refresh } from "../lib/navigation.js";
import { clearToast, showError, toast } from "../lib/toast.js";
import { ANSWERS, undo } from "../parts/answers.js";
import { KINDS, kindOf, ReviewCard } from "../parts/review-card.js";

const LEAD =
  "When wellkept is unsure, it asks. This covers all your projects. Until you answer, what stood stays in use.";
const KEYS = { j: "next", k: "previous", c: "confirm", r: "reject", b: "keep both", x: "select", u: "undo" };
const ANSWER_KEYS = { c: "confirm", r: "reject", b: "both" };

const idsIn = (memories) => memories.flatMap((memory) => [memory.id, ...memory.conflicts_with]);

// The cards on the page, and the answers given to them. Calls go one at a time, in the order of asking.
class Inbox {
  cards = [];
  #batches = [];
  #queue = Promise.resolve();

  constructor(total, onChange) {
    Object.assign(this, { total, onChange });
  }

  get selected() {
    return this.cards.filter((card) => card.box.checked);
  }

  answer(cards, name) {
    return this.#inTurn(async () => {
      const batch = [];
      this.#batches.push(batch);
      for (const card of cards) {
        if (!card.takes(name)) continue;
        const result = await ANSWERS[name].send(card.memory);
        if (result.status === "conflicted") continue; // its card now shows what it would replace
        card.answer = name;
        card.draw();
        batch.push(card);
        if (cards.some((other) => other.isOpen && this.#touches(card, other))) await this.#reload();
      }
      const words = `${ANSWERS[name].done}: ${counted(batch.length, "memory")}.`;
      if (batch.length)
        toast(words, { action: cards.length > 1 && button("Undo all", () => this.undo(batch), "small") });
    });
  }

  // With no cards, the last answer that still stands.
  undo(cards) {
    return this.#inTurn(async () => {
      const batch = cards ?? this.#batches.findLast((some) => some.some((card) => card.answer)) ?? [];
      const answered = batch.filter((card) => card.answer).reverse();
      for (const card of answered) {
        await undo(card.memory);
        card.answer = null;
      }
      if (answered.length) toast(`Undone: ${counted(answered.length, "answer")}.`);
    });
  }

  #touches(card, other) {
    return idsIn([card.memory]).some((id) => idsIn([other.memory]).includes(id));
  }

  async #reload() {
    const records = await lookup(idsIn(this.cards.map((card) => card.memory)));
    const missing = idsIn([...records.values()]).filter((id) => !records.has(id));
    for (const [id, record] of await lookup(missing)) records.set(id, record);
    for (const card of this.cards) card.update(records);
  }

  #inTurn(work) {
    const done = this.#queue.then(async () => {
      try {
        await work();
      } finally {
        await this.#reload().catch(() => this.cards.forEach((card) => card.draw()));
        recount(this.total - this.cards.filter((card) => card.answer || card.isSettled).length);
        this.onChange();
      }
    });
    this.#queue = done.catch(() => {});
    return done;
  }
}

// An answer leaves the focus on its card, so a key that is pressed twice decides nothing unread.
function handleKey(inbox, key) {
  const index = inbox.cards.findIndex((card) => card.element.contains(document.activeElement));
  const card = inbox.cards[index];
  const moveTo = (position) => inbox.cards[Math.max(position, 0)]?.element.focus();
  if (key === "j" && card === inbox.cards.at(-1)) inbox.showMore().then(() => moveTo(index + 1), showError);
  else if (key === "j" || key === "k") moveTo(index + (key === "j" ? 1 : -1));
  else if (key === "u") inbox.undo().catch(showError);
  else if (key === "x") card?.box.click();
  else if (card) inbox.answer([card], ANSWER_KEYS[key]).catch(showError);
}

function listenForKeys(inbox, element) {
  const leaving = new AbortController();
  function onKey(event) {
    if (!element.isConnected) return leaving.abort();
    if (!Object.hasOwn(KEYS, event.key) || isTyping(event) || (event.repeat && !"jk".includes(event.key))) return;
    event.preventDefault();
    handleKey(inbox, event.key);
  }
  // A key may come before the page is in place.
  addEventListener("keydown", (event) => document.querySelector("#app[aria-busy]") || onKey(event), {
    signal: leaving.signal,
  });
}

function bulkBar(inbox) {
  const all = checkbox();
  const count = h("span");
  const choices = Object.entries(ANSWERS).map(([name, { label }]) => [
    name,
    button(label, () => inbox.answer(inbox.selected, name), "small"),
  ]);
  function update() {
    const { selected } = inbox;
    all.checked = selected.length > 0 && selected.length === inbox.cards.filter((card) => card.isOpen).length;
    all.indeterminate = selected.length > 0 && !all.checked;
    fill(count, selected.length ? `${selected.length} selected` : "Select all shown");
    for (const [name, control] of choices) control.disabled = !selected.some((card) => card.takes(name));
  }
  all.addEventListener("change", () => {
    for (const card of inbox.cards) card.box.checked = all.checked && card.isOpen;
    update();
  });
  const element = h(
    ".row",
    { role: "group", "aria-label": "The selected" },
    tick(all, count),
    choices.map(([, one]) => one),
  );
  return { element, update };
}

function kindChooser(waiting) {
  const count = (status) => waiting.filter((memory) => kindOf(memory) === status).length;
  const kinds = Object.entries(KINDS).map(([status, title]) => [status, `${title} (${count(status)})`]);
  const chooser = select("Show", [["", `Everything (${waiting.length})`], ...kinds], kept().kind);
  chooser.addEventListener("change", () => (keep({ kind: chooser.value, rows: undefined }), clearToast(), refresh()));
  return chooser;
}

function invitation({ owner, name }) {
  const accept = () => post("/projects/accept", { name: `${owner}/${name}` }).then(() => location.reload());
  return h(
    ".card.row",
    h("span.text", h("strong", owner), " invites you to the project ", h("strong", name), "."),
    mayWrite() && h(".push", button("Accept", accept, "small")),
  );
}

export async function review() {
  const invitations = (await getAll("/projects/invitations")).map(invitation);
  const waiting = await getAll("/review", { all_projects: true });
  recount(waiting.length);
  const nothing = empty(
    "Nothing waits for you",
    "Guesses, conflicts and memories that have gone stale will appear here.",
  );
  if (!waiting.length) return page("Review", LEAD, invitations.length ? invitations : nothing);

  const chooser = kindChooser(waiting);
  const kinds = chooser.value ? [chooser.value] : Object.keys(KINDS);
  const slices = slicesOf(kinds.flatMap((status) => waiting.filter((memory) => kindOf(memory) === status)));
  const inbox = new Inbox(waiting.length, () => bar.update());
  const bar = bulkBar(inbox);
  async function load(asked) {
    const { items, next } = slices(asked);
    const records = await lookup(idsIn(items));
    const cards = items.map((memory) => new ReviewCard(memory, records, inbox));
    inbox.cards.push(...cards);
    bar.update();
    return { items: cards, next };
  }
  const cards = await paged(h(".stack", { onchange: bar.update }), load, (card) => card.element, { limit: 20 });
  inbox.showMore = async () => cards?.showMore();
  const keys = h(
    "p.quiet.keys",
    Object.entries(KEYS).map(([key, meaning]) => h("span", h("kbd", key), ` ${meaning}`)),
  );
  const tools = h(".card.row.tools", mayWrite() && bar.element, h(".push", chooser));
  const element = page("Review", LEAD, invitations, tools, mayWrite() && keys, cards ?? nothing);
  listenForKeys(inbox, element);
  return element;
}
