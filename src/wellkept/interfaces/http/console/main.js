// Signing in, and showing the page that the address names.

import { ALL, loadAccount, setView, viewOf } from "./lib/account.js";
import { button, isTyping } from "./lib/controls.js";
import { fill, h } from "./lib/dom.js";
import { empty, page } from "./lib/layout.js";
import { keep, kept } from "./lib/navigation.js";
import { clearLastingToast, clearToast } from "./lib/toast.js";
import { askOtherTabs, setToken, token } from "./lib/token.js";
import { signIn } from "./pages/sign-in.js";
import { routeOf } from "./routes.js";
import { newShell } from "./shell.js";

const app = document.getElementById("app");
let shell;
let latest = 0;
let hasFailed = false;

function takeSignInFromAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  if (!given.has("token")) return;
  setToken(given.get("token"));
  setView(given.get("project") ? viewOf(given.get("project")) : ALL);
  shell = null;
  history.replaceState(null, "", "/#memories");
}

function showSignIn(problem) {
  latest += 1;
  shell = null;
  document.title = "Sign in · wellkept";
  fill(app, signIn(problem, render)).querySelector("input").focus();
}

function failed(error) {
  if (error.status === undefined) reportError(error);
  const title = error.status === 0 ? "No connection" : "That did not work";
  return page(
    title,
    null,
    empty("This page cannot be shown", error.message, h(".row.middle", button("Try again", render))),
  );
}

async function render({ isRefresh = false } = {}) {
  takeSignInFromAddress();
  if (!token()) return showSignIn();
  const turn = ++latest;
  const route = routeOf(location.hash);
  const scroll = isRefresh ? scrollY : (kept().scroll ?? 0);
  let content, error;
  app.setAttribute("aria-busy", true);
  try {
    await loadAccount();
    if (turn !== latest) return;
    shell ??= newShell();
    shell.update(route);
    content = await route.draw(route.id);
  } catch (caught) {
    error = caught;
  }
  if (turn !== latest) return;
  hasFailed = error !== undefined;
  content ??= failed(error);
  const focused = document.activeElement.getAttribute("aria-label");
  if (shell) shell.showIn(app, content);
  else fill(app, h("main", content));
  app.removeAttribute("aria-busy");
  document.title = `${route.title} · wellkept`; // the browser's history keeps titles, so they name nobody
  const again = isRefresh && focused && app.querySelector(`[aria-label="${CSS.escape(focused)}"]`);
  (again || content.querySelector("h1")).focus({ preventScroll: true });
  scrollTo(0, scroll);
  const target = content.querySelector(".target");
  if (!scroll) target?.scrollIntoView({ block: target.offsetHeight < innerHeight ? "center" : "start" });
}

history.scrollRestoration = "manual";
addEventListener("click", (event) => event.target.closest("a[href^='#']") && keep({ scroll: scrollY }));
addEventListener("hashchange", () => (clearLastingToast(), render()));
addEventListener("refresh", () => render({ isRefresh: true }));
addEventListener("online", () => hasFailed && render());
addEventListener("signed-out", (event) => (app.removeAttribute("aria-busy"), clearToast(), showSignIn(event.detail)));
addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key !== "/" || !search || isTyping(event)) return;
  event.preventDefault();
  search.focus();
});

takeSignInFromAddress();
if (token()) render();
else askOtherTabs(render, showSignIn);
