// Where something new goes: among the personal records, or into a project.

import {
  PERSONAL,
  account,
  inView,
  keepPlace,
  lastPlace,
  mayWriteIn,
  namesOf,
  projectIn,
  viewOf,
} from "../lib/account.js";
import { select } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { failure } from "../lib/failure.js";

const NEW = "new";

// `projects` are the names on offer. By default they are all that the user may write to, and a new one.
// Unless `start` says where it stands, it stays where the user put it: personal records are seen in every project.
export function placeChooser(label, { projects, start } = {}) {
  const names = projects ?? namesOf(account.projects.filter(mayWriteIn));
  const { project: wanted } = start ?? lastPlace(label) ?? inView();
  const known = names.find((name) => name.toLowerCase() === wanted?.toLowerCase());
  const isNew = Boolean(wanted && !known && !start && lastPlace(label));
  const options = [[PERSONAL, "Personal"], ...names.map((name) => [viewOf(name), name])];
  const choice = select(label, projects ? options : [...options, [NEW, "A new project…"]], isNew ? NEW : viewOf(known));
  const name = h("input", { placeholder: "Its name", "aria-label": "The new project's name", hidden: !isNew });
  if (isNew) name.value = wanted;

  const chosen = () => ({ project: choice.value === NEW ? name.value.trim() : projectIn(choice.value) });
  const note = () => start || keepPlace(label, chosen());
  name.addEventListener("input", note);
  choice.addEventListener("change", () => {
    name.hidden = choice.value !== NEW;
    if (name.hidden) note();
    else name.focus();
  });
  return {
    element: h(".row.place", h("label.inline", h("span", label), choice), name),
    where() {
      if (chosen().project === "") throw failure("Give the new project a name.");
      return chosen();
    },
  };
}
