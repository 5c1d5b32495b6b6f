// What is typed and not saved yet outlasts redrawing the page, and leaving it. It is not scrubbed, so it is not stored.

const drafts = new Map();

export function drafted(name, input) {
  input.value = drafts.get(name) ?? input.value;
  input.addEventListener("input", () => drafts.set(name, input.value));
  return input;
}

export const dropDraft = (...names) => names.forEach((name) => drafts.delete(name));

for (const event of ["signed-out", "signed-in"]) addEventListener(event, () => drafts.clear());
