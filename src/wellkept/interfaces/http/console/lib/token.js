// The token lives in session storage, so it ends with the tabs that hold it. A new tab asks the open ones for it.

const WAIT = 700; // milliseconds for another tab to answer
const SHARED = ["token", "view"];
const tabs = new BroadcastChannel("wellkept");

export const token = () => sessionStorage.getItem("token");

export function setToken(secret) {
  if (secret !== token()) sessionStorage.clear(); // it may be someone else's
  sessionStorage.setItem("token", secret);
  dispatchEvent(new Event("signed-in"));
}

export function dropToken(reason) {
  sessionStorage.clear();
  dispatchEvent(new CustomEvent("signed-out", { detail: reason }));
}

export function signOut() {
  tabs.postMessage({ signedOut: token() });
  dropToken();
}

// `start` is called when an answer comes, however late; `giveUp`, if none has come in time.
export function askOtherTabs(start, giveUp) {
  const timer = setTimeout(giveUp, WAIT);
  tabs.addEventListener("message", ({ data }) => {
    if (!data.answer || token()) return;
    clearTimeout(timer);
    for (const [name, value] of data.answer) if (value) sessionStorage.setItem(name, value);
    start();
  });
  tabs.postMessage({ ask: true });
}

tabs.addEventListener("message", ({ data }) => {
  if (!token()) return;
  if (data.signedOut === token()) dropToken();
  if (!data.ask) return;
  const answer = () => tabs.postMessage({ answer: SHARED.map((name) => [name, sessionStorage.getItem(name)]) });
  // The tab in which the link was clicked answers first.
  if (document.hasFocus()) answer();
  else setTimeout(answer, 100);
});
