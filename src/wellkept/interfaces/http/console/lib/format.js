// Numbers and times, in the reader's own conventions.

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const day = (time) => DAY.format(new Date(time));
export const clock = (time) => TIME.format(new Date(time));
export const moment = (time) => MOMENT.format(new Date(time));
export const capital = (word) => word.charAt(0).toUpperCase() + word.slice(1);
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

export function counted(count, noun) {
  return `${count.toLocaleString()} ${count === 1 ? noun : `${noun.replace(/y$/, "ie")}s`}`;
}

export function size(bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KiB` : `${+(bytes / 2 ** 20).toFixed(1)} MiB`;
}

export const scrubbed = (count) =>
  count ? `${counted(count, "secret")} ${count === 1 ? "was" : "were"} redacted.` : "";

export const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
