// The dialog that shows what an erasure would take and leave, carries it out, and gives the receipt.

import { account, dropPlaces } from "../lib/account.js";
import { post } from "../lib/api.js";
import { button, checkbox, tick } from "../lib/controls.js";
import { openDialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { bullets, notice } from "../lib/layout.js";
import { go, recount, refresh } from "../lib/navigation.js";
import { showError } from "../lib/toast.js";
import { amounts, keptReceipt, receiptBody, saveButton, verdict } from "./receipt.js";
import { chip } from "./records.js";

// For each argument of `forget`: the receipt's field that offers names for it, and how one is offered.
const INCLUDABLE = {
  including_projects: ["related_projects", "Also erase the whole project"],
  including_subjects: ["related_subjects", "Also erase all about"],
  including_ids: ["related_ids", "Also erase"],
};

const WARNING = "It cannot be undone, and a restored backup will not bring it back.";

const namesOf = (offered) => (Array.isArray(offered) ? offered : Object.keys(offered));
const related = (receipt) =>
  Object.entries(INCLUDABLE).flatMap(([key, [field]]) => namesOf(receipt[field]).map((name) => ({ key, name })));

function including(request, offers) {
  const named = (key) => [...(request[key] ?? []), ...offers.filter((one) => one.key === key).map((one) => one.name)];
  return { ...request, ...Object.fromEntries(Object.keys(INCLUDABLE).map((key) => [key, [...new Set(named(key))]])) };
}

function described({ about, project, user }) {
  const line = (before, name, after) => h("p.text", before, h("strong", name), after);
  const reach = ", in all your projects. It includes earlier versions, and what only says “she” or “they” of it.";
  if (about) return line("Everything about ", about, reach);
  if (project) return line("The project ", project, ", or your part of it if it is another user's.");
  const ending = user === account.user ? " You will be signed out, so save the receipt when it is shown." : "";
  return user && line("All the records, tokens and earlier receipts of the user ", user, `.${ending}`);
}

// `spare` gives the tick box of a row, by its id.
function previewRows(plan, spare) {
  function row(text, index) {
    const [project, kind] = [plan.preview_projects[index], plan.preview_kinds[index]];
    const marks = h(".row.marks", h("span.quiet", kind), chip(project ?? "Personal"));
    return h("li", spare(plan.preview_ids[index], text), h("span.text.clamp", text), marks);
  }
  const cut = `These are the first ${plan.preview.length}. ${counted(plan.not_previewed, "more record")} would go too.`;
  return [
    plan.not_previewed > 0 && h("p", cut),
    plan.preview.length > 0 &&
      h("ul.doomed", { tabindex: 0, "aria-label": "What would be erased" }, plan.preview.map(row)),
    plan.unquoted > 0 && h("p.quiet", "A quotation is cleared from a memory that itself stays."),
  ];
}

// `then` is the page to go to afterwards, if the present one is about what is erased.
export async function erase(selector, { where, then } = {}) {
  let mayHaveErased = false;
  const texts = new Map(); // of the rows that were shown, by id
  const first = await post("/forget", { ...selector, dry_run: true }, where);
  const dialog = openDialog(() => mayHaveErased && (recount(), then ? go(then) : refresh()));

  async function preview(request) {
    showPlan(request, await dialog.whileLocked(() => post("/forget", { ...request, dry_run: true }, where)));
  }

  function offer(request, { key, name }) {
    const isIncluded = request[key]?.includes(name) ?? false;
    const changed = isIncluded
      ? { ...request, [key]: request[key].filter((other) => other !== name) }
      : including(request, [{ key, name }]);
    const label = key === "including_ids" ? texts.get(name).slice(0, 120) : name;
    return tick(switchTo(changed, { checked: isIncluded }), `${INCLUDABLE[key][1]} `, h("strong", label));
  }

  // A tick box that previews another request.
  function switchTo(request, attributes) {
    const box = checkbox(attributes);
    box.addEventListener("change", () =>
      preview(request).catch((error) => ((box.checked = attributes.checked), showError(error))),
    );
    return box;
  }

  function rows(request, plan) {
    const keep = request.keep ?? [];
    const named = (text) => ({ "aria-label": `Erase: ${text.slice(0, 80)}` });
    const spare = (id, text) =>
      id !== request.id && switchTo({ ...request, keep: [...keep, id] }, { checked: true, ...named(text) });
    function spared(id) {
      const changed = { ...request, keep: keep.filter((other) => other !== id) };
      const box = switchTo(changed, { checked: false, ...named(texts.get(id)) });
      return h("li", box, h("span.text.clamp", texts.get(id)), h("span.quiet", "stays"));
    }
    return [
      previewRows(plan, spare),
      keep.length > 0 && h("ul.doomed", { tabindex: 0, "aria-label": "What would be kept" }, keep.map(spared)),
    ];
  }

  function remains(request, plan) {
    const chosen = Object.keys(INCLUDABLE).flatMap((key) => (request[key] ?? []).map((name) => ({ key, name })));
    const offers = [...chosen, ...related(plan)].sort((a, b) => (a.key + a.name).localeCompare(b.key + b.name));
    if (!offers.length && !plan.remaining.length) return null;
    const all = () => preview(including(request, related(plan)));
    return notice(
      plan.remaining.length ? "warn" : "good",
      h("strong", plan.remaining.length ? "This would remain" : "Nothing related would remain"),
      bullets(plan.remaining),
      offers.map((one) => offer(request, one)),
      related(plan).length > 1 && h(".row", button("Include all of it", all, "small")),
    );
  }

  function showPlan(request, plan) {
    plan.preview_ids.forEach((id, index) => texts.set(id, plan.preview[index]));
    for (const [id, text] of Object.entries(plan.related_ids)) texts.set(id, text);
    if (!amounts(plan) && !request.keep?.length && (plan.similar_names.length || !related(plan).length)) {
      const instead = plan.similar_names.map((name) => button(name, () => preview({ [plan.selector]: name })));
      const advice = instead.length
        ? "Nothing is about that name. Did you mean one of these?"
        : "Nothing stored matches.";
      const body = [h("p", advice), h(".row", instead), bullets(plan.remaining.slice(1))];
      return dialog.show("There is nothing to erase", body, dialog.cancel("Close"));
    }
    dialog.show(
      `This would erase ${amounts(plan) || "nothing"}`,
      [
        described(request),
        remains(request, plan),
        rows(request, plan),
      ],
      dialog.cancel(),
      amounts(plan) && button("Erase for good", () => carryOut(request), "danger.solid"),
    );
    return dialog.say(WARNING);
  }

  async function carryOut(request) {
    if (request.project || request.including_projects?.length) dropPlaces();
    dialog.say("Erasing and verifying. This cannot be cancelled.");
    try {
      showReceipt(request, await dialog.whileLocked(() => post("/forget", request, where)));
      mayHaveErased = true;
    } catch (error) {
      dialog.say(WARNING);
      if (error.status > 0 && error.status < 500) throw error;
      mayHaveErased = true;
      const advice = "If the erasure was carried out, its receipt is on the Forget page. If not, erase again.";
      dialog.show(
        "It is not known whether this was erased",
        [h("p", error.message), h("p", advice)],
        dialog.cancel("Close"),
      );
    }
  }

  function showReceipt(request, receipt) {
    const rest = () => preview(including({ about: request.about, keep: request.keep }, related(receipt)));
    const left =
      receipt.remaining.length > 0 &&
      notice(
        "warn",
        h("strong", "This remains"),
        bullets(receipt.remaining),
        related(receipt).length > 0 && h(".row", button("Erase that too…", rest, "small")),
      );
    const title = verdict(receipt) + (left ? "; related records remain" : "");
    // Whoever erased themselves has no token left to ask with.
    const save = saveButton(() => (request.user === account.user ? receipt : keptReceipt(receipt.id)));
    dialog.show(title, [left, receiptBody(receipt)], save, button("Done", dialog.close, "primary"));
  }

  showPlan(selector, first);
}
