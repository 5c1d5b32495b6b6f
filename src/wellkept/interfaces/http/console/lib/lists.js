// Long lists, a page at a time, and the search box over one.

import { button, form, submit } from "./controls.js";
import { fill, h } from "./dom.js";
import { keep, kept } from "./navigation.js";
import { showError } from "./toast.js";

const LARGEST_PAGE = 1000;
const PAUSE = 350; // milliseconds of no typing before a search

// Fills `into` from `load({ after, limit })`. Resolves to it and a button for more, or to null if there is nothing.
// As many rows are shown again when the user comes back; `name` tells a page's lists apart.
export async function paged(into, load, row, { limit = 30, name = "rows", frame = into } = {}) {
  let after, adding;
  let count = 0;
  const more = h(".row.middle", button("Show more", showMore));
  async function add(wanted) {
    const { items, next } = await load({ after, limit: wanted });
    into.append(...items.map((item) => row(item)).filter(Boolean));
    [after, count, more.hidden] = [next, count + items.length, !next];
  }
  function showMore() {
    adding ??= (after ? add(limit) : Promise.resolve())
      .then(() => into.isConnected && keep({ [name]: count }))
      .finally(() => (adding = null));
    return adding;
  }
  await add(Math.min(kept()[name] ?? limit, LARGEST_PAGE));
  return into.childElementCount || after ? Object.assign(h(".stack", frame, more), { showMore }) : null;
}

// A `load` for what is at hand already.
export const slicesOf =
  (items) =>
  ({ after = 0, limit }) => ({
    items: items.slice(after, after + limit),
    next: after + limit < items.length && after + limit,
  });

// `find(words)` resolves to what is shown. The words and the `filters`, which are selects, outlast leaving the page.
export async function searchable(label, find, filters = {}) {
  const words = h("input", { type: "search", placeholder: label, "aria-label": label, "aria-keyshortcuts": "/" });
  const inputs = Object.entries({ words, ...filters });
  const results = h(".stack.results");
  let latest = 0;
  let timer;

  async function show() {
    const turn = ++latest;
    results.setAttribute("aria-busy", true);
    try {
      const found = await find(words.value.trim());
      if (turn === latest) fill(results, found);
    } finally {
      if (turn === latest) results.removeAttribute("aria-busy");
    }
  }
  function search() {
    clearTimeout(timer);
    if (words.isConnected) show().catch(showError);
  }
  function note() {
    keep({ rows: undefined, ...Object.fromEntries(inputs.map(([name, input]) => [name, input.value])) });
  }

  for (const [name, input] of inputs) input.value = kept()[name] ?? input.value;
  words.addEventListener("input", () => (note(), clearTimeout(timer), (timer = setTimeout(search, PAUSE))));
  for (const filter of Object.values(filters)) filter.addEventListener("change", () => (note(), search()));
  await show();
  const box = form("row.search", search, words, Object.values(filters), submit("Search"));
  box.setAttribute("role", "search");
  return [box, results];
}
