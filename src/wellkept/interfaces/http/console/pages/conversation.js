// A session's turns, from its start or around one message.

import { mayChange, mayWrite, whereIs } from "../lib/account.js";
import { get } from "../lib/api.js";
import { button, field } from "../lib/controls.js";
import { openDialog } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { clock, counted, day, moment } from "../lib/format.js";
import { page } from "../lib/layout.js";
import { keep, kept } from "../lib/navigation.js";
import { distilled } from "../parts/distilled.js";
import { erase } from "../parts/erase.js";
import { placeChooser } from "../parts/place-chooser.js";
import { gone, learnedLink, place, speakerOf } from "../parts/records.js";
import { announce, remember } from "../parts/remember.js";

const AROUND = 10;
const MORE = 50;
const MOST = 1000; // that the server gives on each side
const LONG = { lines: 12, characters: 1200 };

const turnsAround = (id, before, after) => get(`/messages/${encodeURIComponent(id)}/conversation`, { before, after });

function rememberFrom(message, onSaved) {
  const dialog = openDialog();
  const { project } = whereIs(message);
  const text = h("textarea", { rows: 4 }, message.text);
  const chooser = placeChooser("Save to", {
    projects: project && mayChange(message) ? [project] : [],
    start: { project },
  });
  async function save() {
    const statement = { text: text.value, from_message: message.id };
    onSaved(announce(await dialog.whileLocked(() => remember(statement, chooser.where(), { project }))));
    dialog.close();
  }
  const advice = h(
    "p.quiet",
    "Word it so that it stands alone. It stays linked to this message, and is erased with it.",
  );
  dialog.show(
    "Remember this",
    [field("What to remember", text), advice, chooser.element],
    dialog.cancel(),
    button("Remember", save, "primary"),
  );
}

// A paste or a tool's output would push the next turn out of sight.
function folded(text) {
  if (text.length <= LONG.characters && text.split("\n").length <= LONG.lines) return h("p.text", text);
  const words = h("p.text.clamp", text);
  const offer = h(".row", button("Show all of it", () => (words.classList.remove("clamp"), offer.remove()), "small"));
  return [words, offer];
}

// `isEntry`: the page's address names this message, so the page is left if it is erased.
function turn(message, learned, { isEntry, isMarked, since }) {
  const lessons = h(".lessons");
  const own = new Map(learned.filter((memory) => memory.supports.includes(message.id)).map((one) => [one.id, one]));
  const showLessons = () =>
    fill(lessons, own.size > 0 && [h("p.label", "Learned"), h("ul.learned", [...own.values()].map(learnedLink))]);
  const forget = () => erase({ id: message.id }, { where: whereIs(message), then: isEntry && "sessions" });
  const onSaved = (memory) => (own.set(memory.id, memory), showLessons());
  showLessons();
  return h(
    `li.turn.stack.tight.${message.role}${isEntry && isMarked ? ".target" : ""}`,
    { tabindex: -1 },
    h(
      ".row",
      h("strong.text", speakerOf(message)),
      h("span.quiet", day(message.at) === day(since) ? clock(message.at) : moment(message.at)),
      mayWrite() &&
        h(
          ".row.push",
          button("Remember this", () => rememberFrom(message, onSaved), "small.plain"),
          button("Forget", forget, "small.plain"),
        ),
    ),
    isEntry && isMarked ? h("p.text", message.text) : folded(message.text),
    lessons,
  );
}

// A button that adds the turns before the first on the page, or after the last.
function moreTurns(side, edge, { count, shown }, turns, rows) {
  const holder = h(".row.middle");
  async function load() {
    const found = await turnsAround(edge.id, side === "earlier" ? MORE : 0, side === "later" ? MORE : 0);
    const added = found.messages.filter((message) => message.id !== edge.id);
    // The turn beside the button stays where it is on the screen, and takes the focus.
    const beside = side === "earlier" ? turns.firstElementChild : turns.lastElementChild;
    const { top } = beside.getBoundingClientRect();
    turns[side === "earlier" ? "prepend" : "append"](...rows(added, found.learned));
    if (turns.isConnected) keep({ [side]: (shown += added.length) });
    [edge, count] = [found.messages.at(side === "earlier" ? 0 : -1), found[side]];
    offer();
    beside.focus({ preventScroll: true });
    scrollBy(0, beside.getBoundingClientRect().top - top);
  }
  const offer = () => fill(holder, count > 0 && button(`Show ${side} (${count.toLocaleString()})`, load));
  return offer();
}

async function conversation(id, isMarked) {
  const { earlier: before = AROUND, later: after = isMarked ? AROUND : MORE } = kept();
  const found = await turnsAround(id, Math.min(before, MOST), Math.min(after, MOST)).catch((error) => {
    if (error.status !== 404) throw error;
  });
  if (!found) return gone("Conversation", "conversation");
  const { messages, learned, earlier, later, file } = found;
  const [first] = messages;
  const rows = (some, memories) =>
    some.map((one) => turn(one, memories, { isEntry: one.id === id, isMarked, since: first.at }));
  const turns = h("ol.turns", rows(messages, learned));
  const forget = () =>
    erase({ session: first.session, this_project_only: true }, { where: whereIs(first), then: "sessions" });
  const summary = h(
    ".row",
    place(first),
    h("span.quiet", `${day(first.at)} · ${counted(earlier + messages.length + later, "message")}`),
    file && h("a", { href: `#file/${file}` }, "Open the file that this is from"),
    mayWrite() && first.session && !file && button("Forget this session", forget, "small.danger.push"),
  );
  return page(
    "Conversation",
    typeof first.metadata.title === "string" && h("strong.text", first.metadata.title),
    summary,
    await distilled(first),
    moreTurns("earlier", first, { count: earlier, shown: before }, turns, rows),
    turns,
    moreTurns("later", messages.at(-1), { count: later, shown: after }, turns, rows),
  );
}

export const fromStart = (id) => conversation(id, false);
export const aroundMessage = (id) => conversation(id, true);
