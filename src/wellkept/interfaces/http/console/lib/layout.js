// The blocks that pages are made of.

import { h } from "./dom.js";

const TONES = {
  good: ["current", "fresh", "ok", "pinned", "verified", "confirmed"],
  warn: ["pending", "conflicted", "disputed", "aging", "stale", "sensitive", "not verified yet"],
  bad: ["invalidated", "failed", "missed", "denied", "deleted", "erased"],
};

export const toneOf = (word) => Object.keys(TONES).find((tone) => TONES[tone].includes(word)) ?? "plain";
export const badge = (word) => h(`span.badge.${toneOf(word)}`, word);

export const brand = () =>
  h(".brand", h("img", { src: "/console/logo.svg", alt: "", width: 28, height: 28 }), "wellkept");

export const page = (title, lead, ...children) =>
  h(".stack.page", h("header", h("h1.text", { tabindex: -1 }, title), lead && h("p.lead", lead)), children);

export const section = (title, ...children) => h("section.stack.snug", h("h2", title), children);
export const card = (title, ...children) => h("section.card.stack.snug", h("h2", title), children);
export const list = (...rows) => h(".card.list", rows);
export const empty = (title, advice, ...more) => h(".card.empty.stack.snug", h("h2", title), h("p", advice), more);
export const notice = (tone, ...children) => h(`.notice.${tone}`, children);
export const bullets = (lines) =>
  lines.length > 0 &&
  h(
    "ul.bullets",
    lines.map((line) => h("li.text", line)),
  );

export const facts = (values) =>
  h(
    "dl",
    Object.entries(values).map(([name, value]) => value && [h("dt", name), h("dd", value)]),
  );
