// What a page keeps for when the user comes back to it. The history entry has only a key to it, and no address has
// a search. The values are in session storage, so signing out ends them.

const key = () => `page:${history.state?.page}`;

export const kept = () => JSON.parse(sessionStorage.getItem(key()) ?? "{}");

export function keep(values) {
  if (!history.state?.page) history.replaceState({ page: crypto.getRandomValues(new Uint32Array(2)).join("-") }, "");
  try {
    sessionStorage.setItem(key(), JSON.stringify({ ...kept(), ...values }));
  } catch {
    // The storage is full. The page works without.
  }
}

export const dropKept = () => sessionStorage.removeItem(key());

// Draws the page again, from what is stored now.
export const refresh = () => dispatchEvent(new Event("refresh"));

export function go(address) {
  if (location.hash === `#${address}`) refresh();
  else location.hash = address;
}

// Tells the menu how much waits for review, or with no count, that it should find out.
export const recount = (count) => dispatchEvent(new CustomEvent("recount", { detail: count }));
