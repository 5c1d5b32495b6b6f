// One memory, of whichever project: what it says, where it came from, and how it has changed.

import { account, isMemory, mayChange, mayWrite, whereIs } from "../lib/account.js";
import { get, lookup } from "../lib/api.js";
import { button, field, form, submit } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { drafted, dropDraft } from "../lib/drafts.js";
import { day, dotted, moment } from "../lib/format.js";
import { badge, card, facts, list, page, section } from "../lib/layout.js";
import { go, recount, refresh } from "../lib/navigation.js";
import { toast } from "../lib/toast.js";
import { ANSWERS, correct, redrawing, setPinned, undo } from "../parts/answers.js";
import { erase } from "../parts/erase.js";
import { move } from "../parts/move.js";
import { addressOf, gone, marks, quotations, recordRow, subjectAddress } from "../parts/records.js";
import { announce } from "../parts/remember.js";

const MOST_SOURCES = 10;

function changed(words, action) {
  toast(words, { action });
  recount();
  refresh();
}

function actions(memory, canUndo) {
  const takeBack = () => undo(memory).then(() => changed("Undone."));
  const answer = (name, label, done, style) => {
    const tell = (result) =>
      result.status === "conflicted" ? changed(result.reason) : changed(done, button("Undo", takeBack, "small"));
    const send = () => ANSWERS[name].send(memory).then(tell);
    return button(label, () => send().catch(redrawing), style);
  };
  const pin = () => setPinned(memory, !memory.pinned).then(() => changed(memory.pinned ? "Unpinned." : "Pinned."));
  const waiting = () => [
    answer("confirm", "Confirm", "Confirmed.", "primary"),
    answer("reject", "Reject", "Rejected."),
  ];
  const disputed = () => [
    answer("confirm", "Keep this, and reject what disputes it", "Confirmed. What disputed it was rejected."),
    answer("both", "Keep both", "Both were kept."),
  ];
  const expired = () => !memory.valid_until && answer("confirm", "Still true", "It is in use again.");
  const byStatus = {
    pending: waiting,
    conflicted: () => [waiting(), answer("both", "Keep both", "Both were kept.")],
    current: () => [
      button(memory.pinned ? "Unpin" : "Pin", pin),
      memory.conflicts_with.length ? disputed() : answer("confirm", "Still true", "Confirmed."),
      answer("reject", "Mark as wrong", "Marked as wrong. Agents are no longer given it."),
    ],
    expired: expired,
    archived: expired,
  };
  const forget = () => erase({ id: memory.id }, { where: whereIs(memory), then: "memories" });
  const choices = mayChange(memory) && [byStatus[memory.status]?.(), canUndo && button("Undo my answer", takeBack)];
  const moving = mayChange(memory) && memory.user === account.user && button("Move…", () => move(memory));
  return mayWrite() && h(".row", choices, moving, button("Forget", forget, "danger.push"));
}

const version = (shown) => (memory) =>
  h(
    "li.stack.tight",
    h(".row", h("strong", `Version ${memory.version}`), badge(memory.status)),
    memory.id === shown.id ? h("p.text", memory.text) : h("a.text", { href: addressOf(memory) }, memory.text),
    h("p.quiet.text", dotted(moment(memory.stated_at), `by ${memory.user} (${memory.source})`, memory.reason)),
    memory.evidence !== memory.text && quotations(memory),
  );

function details(memory) {
  const names = (memory.links ?? []).map((link) => h("a", { href: subjectAddress(link.name) }, link.name));
  return facts({
    About: names.length > 0 && h(".row", names),
    Confidence: memory.confidence.toFixed(2),
    Importance: memory.importance.toFixed(2),
    Confirmed: day(memory.validated_at),
    "Last used": memory.used_at ? day(memory.used_at) : "never",
    Ends: memory.expires_at ? day(memory.expires_at) : "it does not",
    Reference: !memory.supports.includes(memory.source_ref) && memory.source_ref,
    Id: h("span.mono", memory.id),
  });
}

function editor(memory) {
  const names = [`${memory.id}:text`, `${memory.id}:reason`];
  const text = drafted(names[0], h("textarea", { required: true }, memory.text));
  const reason = drafted(names[1], h("input"));
  async function save() {
    const saved = announce(await correct(memory, text.value, reason.value), { withLink: false });
    dropDraft(...names);
    go(`memory/${saved.id}`);
  }
  const fields = [field("It should say", text), field("Why it changed (optional)", reason)];
  return card("Correct it", form("stack.snug", save, fields, h(".row", submit("Save as a new version"))));
}

function linked(title, ids, records) {
  const rows = ids.filter((id) => records.has(id)).map((id) => recordRow(records.get(id)));
  return rows.length > 0 && section(title, list(rows));
}

export async function memory(id) {
  const shown = (await lookup([id])).get(id);
  if (!shown || !isMemory(shown)) return gone("Memory", "memory");
  const sources = shown.supports.slice(0, MOST_SOURCES);
  const [versions, records, undoable] = await Promise.all([
    get(`/memories/${id}/versions`, {}, whereIs(shown)),
    lookup([...sources, ...shown.conflicts_with]),
    get(`/memories/${id}/undo`, {}, whereIs(shown)),
  ]);
  return page(
    "Memory",
    null,
    h("section.card.stack", h("p.text.headline", shown.text), marks(shown), actions(shown, undoable.value)),
    linked("It disagrees with", shown.conflicts_with, records),
    linked("Where it came from", sources, records),
    h(
      ".columns",
      card("Timeline", h("ol.timeline", versions.items.reverse().map(version(shown)))),
      h(".stack", card("Details", details(shown)), mayChange(shown) && editor(shown)),
    ),
  );
}
