// An erasure's receipt, shown and saved.

import { getAll } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { download, h } from "../lib/dom.js";
import { failure } from "../lib/failure.js";
import { counted, moment } from "../lib/format.js";
import { badge, facts } from "../lib/layout.js";

const NOUNS = {
  memories: "memory",
  messages: "message",
  files: "file",
  file_versions: "file version",
  projects: "project",
};

export const SELECTORS = {
  id: "One record",
  about: "A subject",
  project: "A project",
  user: "A user",
  session: "A session",
  "tenant-facts": "The tenant's facts",
};

// Empty if it takes nothing.
export function amounts(receipt) {
  const parts = Object.entries(NOUNS).map(([name, noun]) => [receipt.counts[name], noun]);
  parts.push([receipt.unquoted, "quotation"]);
  return parts
    .filter(([count]) => count)
    .map((part) => counted(...part))
    .join(", ");
}

// A near name that remains does not go by waiting.
export const doubt = (receipt) =>
  receipt.checks.some((check) => check.place === "near names") ? "not verified" : "not verified yet";

export const verdict = (receipt) => (receipt.verified ? "Erased and verified" : `Erased, but ${doubt(receipt)}`);

export const receiptBody = (receipt) => [
  facts({
    Erased: amounts(receipt) || "nothing",
    "Chosen as": SELECTORS[receipt.selector],
    When: moment(receipt.at),
    Receipt: h("span.mono", receipt.id),
  }),
  h(
    "ul.checks",
    receipt.checks.map((check) =>
      h("li", badge(check.ok ? "ok" : "failed"), h("div", h("strong", check.place), h("p.quiet", check.detail))),
    ),
  ),
  receipt.notes.map((note) => h("p.quiet", note)),
];

// As the store keeps it, without the names that an erasure's own reply may have.
export const keptReceipt = async (id) => (await getAll("/receipts")).find((one) => one.id === id);

// `load` resolves to the receipt.
export const saveButton = (load) =>
  button("Save the receipt", async () => {
    const receipt = await load();
    if (!receipt) throw failure("No receipt was kept, since nothing was erased.");
    const content = new Blob([JSON.stringify(receipt, null, 2)], { type: "application/json" });
    download(content, `wellkept-receipt-${receipt.id}.json`);
  });
