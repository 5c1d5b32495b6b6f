// The audit log, newest first.

import { isInView } from "../lib/account.js";
import { get, getAll, lookup } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { moment } from "../lib/format.js";
import { badge, empty, page } from "../lib/layout.js";
import { paged, searchable } from "../lib/lists.js";
import { addressOf } from "../parts/records.js";

const COLUMNS = ["#", "Time", "Action", "Record", "Code", "Hash"];

// What the other pages call an action, where that is not its name in the log.
const MEANINGS = {
  created: "saved, remembered",
  reinforced: "said again",
  superseded: "replaced, corrected",
  conflicted: "disputed",
  rejected: "not admitted",
  dismissed: "rejected in review",
  invalidated: "rejected, marked as wrong",
  completed: "marked as done",
  undone: "undo",
  observed: "message stored",
  erased: "forgotten, deleted",
  denied: "refused",
  "file-committed": "uploaded",
};

// A record that is gone gets no link.
function linkFor(event, records, receipts) {
  if (records.has(event.record)) return addressOf(records.get(event.record));
  if (receipts.has(event.record)) return `#receipt/${event.record}`;
  return event.action === "file-committed" && `#file/${event.record}`;
}

function row({ event, href, text }) {
  return h(
    "tr",
    h("td.quiet.minor", event.number),
    h("td", moment(event.at)),
    h("td", badge(event.action), MEANINGS[event.action] && h("p.quiet", MEANINGS[event.action])),
    h("td.record", h(href ? "a.mono" : "span.mono", { href }, event.record), text && h("p.quiet", text)),
    h("td.quiet.minor", event.code),
    h("td.mono.quiet.minor", event.hash.slice(0, 8)),
  );
}

async function find(words, receipts) {
  const wanted = words.toLowerCase();
  const meant = Object.keys(MEANINGS).filter((name) => `${name} ${MEANINGS[name]}`.includes(wanted));
  const action = { action: words && [wanted, ...meant] };
  const isAction = !words || (await get("/events", { ...action, limit: 1 })).items.length > 0;
  const filter = isAction ? action : { record: words };
  async function load(asked) {
    const { items, next } = await get("/events", { ...asked, ...filter, newest_first: true });
    const records = await lookup(items.map((event) => event.record).filter(Boolean));
    function shown(event) {
      const record = records.get(event.record);
      return { event, href: linkFor(event, records, receipts), text: record && isInView(record) && record.text };
    }
    return { items: items.map(shown), next };
  }
  const rows = h("tbody");
  const head = h(
    "thead",
    h(
      "tr",
      COLUMNS.map((name, index) => h(index > 0 && index < 4 ? "th" : "th.minor", name)),
    ),
  );
  const frame = h(".card.list.wide", { tabindex: 0, role: "region", "aria-label": "Events" }, h("table", head, rows));
  const advice = words
    ? "Give an action, such as erased, or a record's id."
    : "Every change, erasure and refusal is noted here.";
  return (await paged(rows, load, row, { frame })) ?? empty("No events", advice);
}

export async function audit() {
  const receipts = new Set((await getAll("/receipts")).map((receipt) => receipt.id));
  const lead = "Every change, newest first. The log holds only ids and codes, so an erased record's words go with it.";
  return page(
    "Audit log",
    lead,
    await searchable("An action, such as erased or denied, or an id", (words) => find(words, receipts)),
  );
}
