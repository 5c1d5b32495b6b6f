// A person's word on a memory, and taking it back.

import { whereIs } from "../lib/account.js";
import { post } from "../lib/api.js";
import { refresh } from "../lib/navigation.js";

const act = (memory, verb, body) => post(`/memories/${memory.id}/${verb}`, body, whereIs(memory));

// An answer names the state that was shown, so the server refuses it if another tab or an agent has changed that.
const answer = (memory, verb, body) =>
  act(memory, verb, { ...body, if_status: memory.status, if_conflicts_with: memory.conflicts_with });

export const ANSWERS = {
  confirm: { label: "Confirm", done: "Confirmed", send: (memory) => answer(memory, "confirm") },
  reject: { label: "Reject", done: "Rejected", send: (memory) => answer(memory, "reject") },
  both: { label: "Keep both", done: "Kept both", send: (memory) => answer(memory, "confirm", { keep_both: true }) },
};

// For a page that shows one state: if the answer is refused, it shows the new one.
export function redrawing(error) {
  if (error.status >= 400 && error.status < 500) refresh();
  throw error;
}

export const undo = (memory) => act(memory, "undo");
export const setPinned = (memory, isPinned) => act(memory, isPinned ? "pin" : "unpin");
export const correct = (memory, text, reason) => act(memory, "correct", { text, reason: reason || null });
