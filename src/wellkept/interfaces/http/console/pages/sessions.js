// The history as a timeline of sessions, and a search of its messages.

import { getInView } from "../lib/account.js";
import { h } from "../lib/dom.js";
import { clock, counted, day, dotted } from "../lib/format.js";
import { empty, page } from "../lib/layout.js";
import { paged, searchable } from "../lib/lists.js";
import { matches } from "../parts/matches.js";
import { learnedLink, place } from "../parts/records.js";

const LEARNED_SHOWN = 5;

// A recap's line is "Asked: …", "Files changed: …" and so on.
function recapLine(line) {
  const [title, ...rest] = line.split(": ");
  return [h("dt", title), h("dd.text", rest.join(": "))];
}

function entry(session) {
  const more = session.learned_count - LEARNED_SHOWN;
  const learned = [
    session.learned.slice(0, LEARNED_SHOWN).map(learnedLink),
    more > 0 && h("li.quiet", `and ${more} more`),
  ];
  const lines = [
    session.recap.map(recapLine),
    session.learned_count > 0 && [h("dt", "Learned"), h("dd", h("ul.learned", learned))],
  ];
  const when = `${day(session.started_at)}, ${clock(session.started_at)}`;
  const link = h("a", { href: `#session/${session.id}` }, session.title ?? when);
  return h(
    "li",
    h(
      "article.card.stack.snug",
      h(".row", h("h2.text", link), h(".push", place(session))),
      h("p.quiet.text", dotted(counted(session.messages, "message"), session.title ? when : session.name)),
      session.recap.length + session.learned_count > 0 && h("dl.recap", lines),
    ),
  );
}

async function find(words) {
  if (!words) {
    const none = empty("No history here yet", "Conversations arrive through an agent's hooks, or by an import.");
    return (
      (await paged(h("ol.timeline.of-cards"), (asked) => getInView("/sessions", asked), entry, { limit: 10 })) ?? none
    );
  }
  const advice = "Try other words, a speaker's name or a date.";
  return (await matches(words, "/search", "/messages")) ?? empty("Nothing matches", advice);
}

export async function sessions() {
  const lead = "What was said and done, with secrets removed, and what was learned from it.";
  return page("Sessions", lead, await searchable("Search the history", find));
}
