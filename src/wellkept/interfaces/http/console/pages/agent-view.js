// What an agent would be given for a prompt, and why. Looking counts nothing as used.

import { account, inView } from "../lib/account.js";
import { lookup, post } from "../lib/api.js";
import { field, form, submit } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { empty, list, page, section } from "../lib/layout.js";
import { paged, slicesOf } from "../lib/lists.js";
import { keep, kept } from "../lib/navigation.js";
import { recordRow } from "../parts/records.js";

async function explained(query) {
  const { text, ids, why } = await post("/context/with-ids", { query, history: true, explain: true }, inView());
  const records = await lookup(Object.keys(why));
  const row = (id) => records.has(id) && recordRow(records.get(id), why[id]);
  const missed = Object.keys(why).filter((id) => !ids.includes(id));
  const given = await paged(list(), slicesOf(ids), row, { limit: 15 });
  const nothing = empty("The agent would be given nothing", "No memory is relevant to that, and none is pinned.");
  const summary = h("summary", `The exact text (${counted(text.length, "character")})`);
  return [
    text && h("details.card", summary, h("pre", text)),
    h(
      ".columns",
      section(`Given (${ids.length})`, given ?? nothing),
      missed.length > 0 && section("The nearest that were left out", h(".card.list.left-out", missed.map(row))),
    ),
  ];
}

export async function agentView() {
  const prompt = h(
    "textarea",
    { rows: 2, placeholder: "Leave it empty to see what a session starts with." },
    kept().prompt,
  );
  prompt.addEventListener("input", () => keep({ prompt: prompt.value }));
  const result = h(".stack.results");
  const show = async () => fill(result, await explained(prompt.value.trim() || null));
  const ask = () => (keep({ prompt: prompt.value, rows: undefined }), show());
  await show();
  const where = inView().project ? `in ${inView().project}` : "outside any project";
  const advice = !inView().project && account.projects.length > 0 && "Choose a project to see what it is given there. ";
  const lead = [`What an agent ${where} would be given, and why. `, advice, "Looking counts nothing as used."];
  const asking = form("card.stack.snug", ask, field("A prompt", prompt), h(".row", submit("Show what is given")));
  return page("Agent view", lead, asking, result);
}
