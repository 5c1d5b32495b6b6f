// Starting an erasure, and the receipts of earlier ones.

import { account, mayWrite, namesOf } from "../lib/account.js";
import { get, getAll } from "../lib/api.js";
import { form, select, submit } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { capital, dotted, moment } from "../lib/format.js";
import { badge, card, empty, list, page, section } from "../lib/layout.js";
import { paged, slicesOf } from "../lib/lists.js";
import { showError } from "../lib/toast.js";
import { erase } from "../parts/erase.js";
import { SELECTORS, amounts, doubt, keptReceipt, receiptBody, saveButton, verdict } from "../parts/receipt.js";
import { gone } from "../parts/records.js";

const subjectNames = async () => (await get("/subjects", { all_projects: true })).items.map((one) => one.name);

// Each with its title, an example, and the names to suggest.
const KINDS = {
  about: ["Everything about", "A person's or a client's name", subjectNames],
  project: ["The whole project", "The project's name", () => namesOf(account.projects)],
  user: ["The whole user", "The user's name", () => [account.user]],
};

async function request() {
  const kind = select(
    "What to forget",
    Object.entries(KINDS).map(([value, [title]]) => [value, title]),
    "about",
  );
  const name = h("input", { required: true, "aria-label": "Name", list: "names", autocomplete: "off" });
  const names = h("datalist", { id: "names" });
  async function suggest() {
    const asked = kind.value;
    const [, example, known] = KINDS[asked];
    name.placeholder = example;
    const options = (await known()).map((value) => h("option", { value }));
    if (kind.value === asked) fill(names, options);
  }
  kind.addEventListener("change", () => suggest().catch(showError));
  await suggest();
  return form("card.row", () => erase({ [kind.value]: name.value }), kind, name, names, submit("Preview"));
}

const row = (one) =>
  h(
    "a.item",
    { href: `#receipt/${one.id}` },
    h("p", capital(amounts(one))),
    h(
      ".row.marks",
      badge(one.verified ? "verified" : doubt(one)),
      h("span.quiet", dotted(SELECTORS[one.selector], moment(one.at), one.id)),
    ),
  );

export async function forget() {
  const receipts = await paged(list(), slicesOf((await getAll("/receipts")).reverse()), row);
  const none = empty(
    "No receipts yet",
    "Each erasure leaves one. It has counts and checks, and names nothing that was erased.",
  );
  return page(
    "Forget",
    "Erase every version, the messages that it came from and all that derives from it. You see it first.",
    mayWrite() ? await request() : h("p.card.quiet", "A reader may not erase."),
    section("Receipts", receipts ?? none),
  );
}

export async function receipt(id) {
  const found = await keptReceipt(id);
  if (!found) return gone("Receipt", "receipt");
  const save = saveButton(() => found);
  return page("Receipt", null, card(verdict(found), h(".stack", receiptBody(found), h(".row", save))));
}
