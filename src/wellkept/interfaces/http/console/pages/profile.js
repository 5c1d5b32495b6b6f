// What is true of the user now, by topic.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { empty, list, page, section } from "../lib/layout.js";
import { paged, slicesOf } from "../lib/lists.js";
import { recordRow } from "../parts/records.js";

const LEAD = "Your personal facts and preferences, which hold in every project. Open one to correct, move or erase it.";

async function topic([name, memories]) {
  const rows = await paged(list(), slicesOf(memories), recordRow, { limit: 8, name: `topic:${name}` });
  return section(capital(name), rows);
}

export async function profile() {
  const topics = await Promise.all(Object.entries(await get("/profile")).map(topic));
  const none = empty("Nothing is known about you yet", "What you tell your agents about yourself appears here.");
  return page("Profile", LEAD, topics.length ? h(".columns.halves", topics) : none);
}
