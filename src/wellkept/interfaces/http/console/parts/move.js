// Filing a memory under another project, or under none.

import { whereIs } from "../lib/account.js";
import { post } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { openDialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { go, recount } from "../lib/navigation.js";
import { toast } from "../lib/toast.js";
import { placeChooser } from "./place-chooser.js";

const ADVICE =
  "Its versions go with it. A personal memory is given to agents in every project, and a project's is seen by " +
  "all with whom you share that project.";

export function move(memory) {
  const dialog = openDialog();
  const chooser = placeChooser("Move to", { start: whereIs(memory) });
  async function send() {
    const project = chooser.where().project ?? null;
    const moved = await dialog.whileLocked(() => post(`/memories/${memory.id}/move`, { project }, whereIs(memory)));
    const isDisputing = moved.status === "conflicted" && memory.status !== "conflicted";
    const known = moved.id !== memory.id && " It was known there already.";
    dialog.close();
    toast([`Moved to ${project ?? "Personal"}.`, known, isDisputing && ` ${moved.reason} It waits for your review.`]);
    recount();
    go(`memory/${moved.id}`);
  }
  const body = [h("p.text", memory.text), chooser.element, h("p.quiet", ADVICE)];
  dialog.show("Move this memory", body, dialog.cancel(), button("Move", send, "primary"));
}
