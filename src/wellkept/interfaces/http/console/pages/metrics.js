// The quality measures that the store can tell of itself.

import { getInView } from "../lib/account.js";
import { h } from "../lib/dom.js";
import { card, empty, page, toneOf } from "../lib/layout.js";

const RATES = {
  memory_precision: ["Precision", "Admitted memories that nobody has marked as wrong", "good"],
  false_memory_rate: ["False memories", "Admitted, then marked as wrong", "bad"],
  contradiction_rate: ["Contradictions", "Current memories that are disputed", "warn"],
  stale_memory_rate: ["Stale when recalled", "Recalled memories that were stale", "warn"],
  unauthorized_retrieval_rate: ["Unauthorized", "Recalled from outside the caller's scope", "bad"],
  deletion_completion_rate: ["Erasures verified", "Erasures that were checked and found complete", "good"],
};
const CHARTS = { type: "By type", freshness: "By freshness", source: "By source", status: "By status" };

function track(share, tone) {
  const filled = h(`.${tone}`);
  filled.style.width = `${100 * share}%`;
  return h(".track", filled);
}

const tile = (title, figure, meaning, ...more) =>
  h(".card.stack.tight", h("p.quiet", title), h("p.figure", figure), more, h("p.quiet", meaning));

function chart(counts, group) {
  const bars = Object.entries(counts).filter(([name]) => name.startsWith(`${group}.`));
  const most = Math.max(...bars.map(([, count]) => count));
  const bar = ([name, count]) => {
    const word = name.slice(group.length + 1);
    return h(".bar", h("span", word), track(count / most, toneOf(word)), h("span", count.toLocaleString()));
  };
  return bars.length > 0 && card(CHARTS[group], bars.sort((a, b) => b[1] - a[1]).map(bar));
}

export async function metrics() {
  const measured = await getInView("/metrics");
  const rates = Object.entries(RATES).map(([name, [title, meaning, tone]]) => {
    const rate = measured[name];
    return tile(title, rate === null ? "–" : `${+(100 * rate).toFixed(1)}%`, meaning, track(rate ?? 0, tone));
  });
  const latency = measured.retrieval_latency_ms;
  const others = [
    tile(
      "Recall time",
      latency === null ? "–" : `${latency.toFixed(1)} ms`,
      `The mean; recalls so far: ${measured.counts.recalls}`,
    ),
    tile("History", measured.counts.messages.toLocaleString(), "Messages kept"),
    tile("Refusals", measured.counts.refusals.toLocaleString(), "Calls that a role did not allow"),
  ];
  const charts = Object.keys(CHARTS)
    .map((group) => chart(measured.counts, group))
    .filter(Boolean);
  return page(
    "Metrics",
    "Recalls, erasures and refusals are counted over all your projects. Recall and relevance need labels: run wellkept eval.",
    h(".tiles", rates, others),
    charts.length
      ? h(".columns.halves", charts)
      : empty("Nothing to chart yet", "Charts appear with the first memory."),
  );
}
