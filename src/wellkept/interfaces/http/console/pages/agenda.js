// The open deadlines and tasks.

import { PERSONAL, inView, mayChange, view, whereIs } from "../lib/account.js";
import { get, post } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { download, fill, h } from "../lib/dom.js";
import { day } from "../lib/format.js";
import { badge, empty, list, page, section } from "../lib/layout.js";
import { paged, slicesOf } from "../lib/lists.js";
import { addressOf, place, states } from "../parts/records.js";

const LEAD = "Deadlines, soonest first, and open tasks. Tell your agent that one has moved or is done, and it follows.";

const isDeadline = (memory) => memory.kind === "deadline" && memory.deadline !== null;
const isMissed = (memory) => isDeadline(memory) && memory.freshness === "expired";

// One that is done stays in its place, so that a second click ends no other.
function row(memory) {
  const action = h(".push", { tabindex: -1, role: "status" });
  async function complete() {
    await post(`/memories/${memory.id}/complete`, {}, whereIs(memory));
    fill(action, h("strong.result", "Done")).focus();
  }
  const noted = h("span.quiet", `noted ${day(memory.stated_at)}`);
  return h(
    ".item",
    h("a.text", { href: addressOf(memory) }, memory.text),
    h(
      ".row.marks",
      isDeadline(memory) ? h("strong", day(memory.deadline)) : noted,
      place(memory),
      isMissed(memory) ? badge("missed") : states(memory),
      fill(action, mayChange(memory) && button("Mark as done", complete, "small")),
    ),
  );
}

async function saveCalendar() {
  const { value } = await get("/agenda/calendar", {}, inView());
  download(new Blob([value], { type: "text/calendar" }), "wellkept-agenda.ics");
}

export async function agenda() {
  // With no project, the server's agenda and its calendar cover all of them.
  const isPersonal = view() === PERSONAL;
  const items = (await get("/agenda", {}, inView())).items.filter((memory) => !(isPersonal && memory.project_id));
  const advice = "Say “the mockups are due on Friday”, or “todo: send the invoice”.";
  if (!items.length) return page("Agenda", LEAD, empty("Nothing is due", advice));
  const groups = {
    Missed: items.filter(isMissed),
    Deadlines: items.filter((memory) => isDeadline(memory) && !isMissed(memory)),
    Tasks: items.filter((memory) => !isDeadline(memory)),
  };
  const sections = Object.entries(groups).map(
    async ([name, some]) => some.length > 0 && section(name, await paged(list(), slicesOf(some), row, { name })),
  );
  const calendar = [button("Download as a calendar", saveCalendar), h("span.quiet", "What is sensitive is left out.")];
  return page("Agenda", LEAD, await Promise.all(sections), !isPersonal && h(".row", calendar));
}
