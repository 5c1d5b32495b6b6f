// One question of the review. It stays in its place once it is answered, so that no unread one moves up.

import { mayChange } from "../lib/account.js";
import { button, checkbox } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { day } from "../lib/format.js";
import { ANSWERS } from "./answers.js";
import { addressOf, origin, place, states } from "./records.js";

export const KINDS = { conflicted: "Conflicts", pending: "Pending", current: "Stale", expired: "Expired" };
export const kindOf = (memory) => (["expired", "archived"].includes(memory.status) ? "expired" : memory.status);
const QUESTIONS = {
  conflicted: "Two statements disagree",
  pending: "Should this be remembered?",
  current: "Is this still true?",
  expired: "This has expired. Keep it from being deleted?",
};
const IN_CONFLICT = { confirm: "The new one stands", reject: "The standing one was kept" };

const isWaiting = (memory) =>
  kindOf(memory) in KINDS && (memory.status !== "current" || memory.freshness === "stale");

const statement = (memory) => [
  h("a.text.statement", { href: addressOf(memory) }, memory.text),
  h(".row.marks", states(memory), h("span.quiet", origin(memory))),
];

export class ReviewCard {
  #actions;
  #shown;

  // `actions` has `answer(cards, name)` and `undo(cards)`.
  constructor(memory, records, actions) {
    this.#actions = actions;
    this.memory = memory;
    this.answer = null;
    this.others = [];
    this.box = checkbox({ "aria-label": `Select: ${memory.text.slice(0, 80)}` });
    this.element = h("article.card.stack.snug.question", { tabindex: -1 });
    this.update(records);
  }

  get isOpen() {
    return !this.answer && !this.isSettled && mayChange(this.memory);
  }

  // What it would replace.
  get standing() {
    return this.memory.status === "conflicted" ? this.others : [];
  }

  // What disputes it, and goes if it is confirmed.
  get challengers() {
    return this.memory.status === "current" ? this.others : [];
  }

  takes(name) {
    return this.isOpen && (name !== "both" || this.memory.conflicts_with.length > 0);
  }

  // One answer can settle or change another card's question. `records` has what is stored now, by id.
  update(records) {
    const stored = records.get(this.memory.id);
    if (!this.answer) {
      this.isSettled = !stored || !isWaiting(stored);
      if (!this.isSettled) this.memory = stored;
      if (!this.isSettled) this.others = this.memory.conflicts_with.map((id) => records.get(id)).filter(Boolean);
    }
    this.draw();
  }

  draw() {
    const { memory, answer, standing, challengers } = this;
    const state = JSON.stringify([answer, this.isSettled, memory.status, this.others.map((other) => other.id)]);
    if (state === this.#shown) return;
    this.#shown = state;
    const hadFocus = this.element.contains(document.activeElement);
    this.box.disabled = !this.isOpen;
    this.box.checked &&= this.isOpen;
    this.element.classList.toggle("answered", Boolean(answer) || this.isSettled);
    fill(
      this.element,
      h(".row", mayChange(memory) && this.box, h("h2", QUESTIONS[kindOf(memory)]), h(".push", place(memory))),
      standing.length ? this.#sides() : statement(memory),
      challengers.length > 0 &&
        h(".side.stack.snug", h("p.label", "Confirming it rejects"), challengers.map(statement)),
      h("p.quiet", memory.status === "current" ? `Last confirmed on ${day(memory.validated_at)}.` : memory.reason),
      mayChange(memory) && h(".row", this.#choices(), h(".row.push", this.#result())),
    );
    if (hadFocus) this.element.focus({ preventScroll: true });
  }

  #choice(name, label = ANSWERS[name].label) {
    const control = button(label, () => this.#actions.answer([this], name), name === "confirm" && "primary");
    control.disabled = !this.isOpen;
    return mayChange(this.memory) && control;
  }

  #choices() {
    const edit = this.isOpen && h("a", { href: addressOf(this.memory) }, "Edit");
    const sides = !this.standing.length && [this.#choice("confirm"), this.#choice("reject")];
    return [sides, this.standing.length + this.challengers.length > 0 && this.#choice("both"), edit];
  }

  #sides() {
    const side = (title, memories, choice) =>
      h(".side.stack.snug", h("p.label", title), memories.map(statement), h(".row", choice));
    return h(
      ".columns",
      side("Standing", this.standing, this.#choice("reject", "Keep this")),
      side("New", [this.memory], this.#choice("confirm", "Use this")),
    );
  }

  #result() {
    if (!this.answer) return this.isSettled && h("span.quiet", "Settled meanwhile");
    const words = (this.standing.length && IN_CONFLICT[this.answer]) || ANSWERS[this.answer].done;
    return [h("strong.result", words), button("Undo", () => this.#actions.undo([this]))];
  }
}
