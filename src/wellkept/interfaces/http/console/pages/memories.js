// The list of memories, with a box to add one and a search.

import { ALL, getInView, inView, mayWrite, setView, view, viewOf } from "../lib/account.js";
import { form, select, submit } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { drafted, dropDraft } from "../lib/drafts.js";
import { capital } from "../lib/format.js";
import { empty, list, page } from "../lib/layout.js";
import { paged, searchable } from "../lib/lists.js";
import { dropKept, refresh } from "../lib/navigation.js";
import { matches } from "../parts/matches.js";
import { placeChooser } from "../parts/place-chooser.js";
import { recordRow } from "../parts/records.js";
import { announce, remember } from "../parts/remember.js";

const STATUSES = ["current", "pending", "conflicted", "superseded", "invalidated", "expired", "archived", "all"];

function composer() {
  const text = h("input", {
    required: true,
    placeholder: "Something to remember",
    "aria-label": "Something to remember",
  });
  drafted("memory", text);
  const place = placeChooser("Save to");
  async function save() {
    const where = place.where();
    announce(await remember({ text: text.value }, where));
    dropDraft("memory");
    // The list is to show what was just saved: its project, and no search.
    if (view() !== ALL && where.project && where.project !== inView().project) setView(viewOf(where.project));
    dropKept();
    refresh();
  }
  return form("card.row.composer", save, text, place.element, submit("Remember"));
}

async function find(words, status) {
  if (!words) {
    const advice = "Add one above, choose another project, or wire up an agent with wellkept setup.";
    const none =
      status === "current" ? empty("No memories here yet", advice) : empty("None here", "No memory is in that state.");
    const load = (asked) => getInView("/memories", { ...asked, status, newest_first: true });
    return (await paged(list(), load, recordRow)) ?? none;
  }
  // Only what is in use can be found by its meaning.
  const ranking = ["current", "all"].includes(status) && "/recall";
  const advice = "Try another status or project. What was merely said is under Sessions.";
  return (await matches(words, ranking, "/memories", { status })) ?? empty("No memory matches", advice);
}

export async function memories() {
  const status = select(
    "Status",
    STATUSES.map((name) => [name, capital(name)]),
    "current",
  );
  const found = await searchable("Search memories", (words) => find(words, status.value), { status });
  return page("Memories", "What your agents may be told, newest first.", mayWrite() && composer(), found);
}
