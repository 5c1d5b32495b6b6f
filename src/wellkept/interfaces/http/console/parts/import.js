// Importing a file: first what it would add, and then the import itself, each with its progress.

import { stream } from "../lib/api.js";
import { button, dropZone, field } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { counted, dotted, size } from "../lib/format.js";
import { bullets, card, notice } from "../lib/layout.js";
import { recount } from "../lib/navigation.js";
import { toast } from "../lib/toast.js";
import { encodingField } from "./encoding.js";
import { placeChooser } from "./place-chooser.js";
import { checkSize, sizeLimits } from "./upload.js";

const SOURCES =
  "ChatGPT and Claude exports, mem0, agents' transcripts, CLAUDE.md and other Markdown, CSV, or wellkept's own";
const FIGURES = {
  accepted: "Memories",
  held: "For your review",
  temporary: "Kept for now",
  messages: "Messages",
  updated: "Changed in state",
  erased: "Erased",
  known: "There already",
  rejected: "Not kept",
  scrubbed: "Secrets redacted",
};

function summary(report) {
  const shown = Object.entries(FIGURES).filter(([name]) => report[name] || name === "accepted");
  return [
    h(
      "dl.figures",
      shown.map(([name, title]) => h("div", h("dt", title), h("dd", report[name].toLocaleString()))),
    ),
    report.messages > 0 &&
      report.history_days > 0 &&
      h("p.quiet", `Messages are kept for ${report.history_days} days.`),
    report.problems.length > 0 &&
      notice(
        "warn",
        h("strong", `${counted(report.problems.length, "problem")}; the rest is read`),
        h(".scroll", { tabindex: 0 }, bullets(report.problems)),
      ),
    report.notes.map((note) => h("p.quiet.text", note)),
  ];
}

const erasureWarning = ({ erased, to_erase: texts }) =>
  notice(
    "bad",
    h("strong", `It would erase ${counted(erased, "record")} here, for good`),
    h("p", "They were erased where the export was made.", texts.length < erased && " These are the first."),
    h(".scroll", { tabindex: 0 }, bullets(texts)),
  );

// Resolves to the report. The bar goes through each stage in turn: the upload, reading, and learning.
async function send(file, query, where, into) {
  const [bar, words] = [h("progress", { "aria-labelledby": "stage" }), h("p.text", { id: "stage" })];
  let bytes;
  function show(stage, done, total) {
    words.textContent = done < total ? `${stage}: ${Math.floor((100 * done) / total)}%` : `${stage}…`;
    if (done < total) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
  }
  function onLine({ done, total }) {
    bytes ??= total;
    if (total !== undefined) show(total === bytes ? `Reading ${file.name}` : "Learning from the messages", done, total);
  }
  const onSent = (done, total) => show(`${done < total ? "Sending" : "Reading"} ${file.name}`, done, total);
  onSent(0, file.size);
  fill(into, h(".stack.tight", words, bar));
  return stream("/import/stream", { ...query, name: file.name }, file, where, { onSent, onLine });
}

export async function importer() {
  const { import_bytes: mostBytes } = await sizeLimits();
  const chooser = placeChooser("Import into");
  const encoding = encodingField();
  const fromUser = h("input", { placeholder: "If a mem0 file has several" });
  const days = h("input", { type: "number", min: 1, max: 36500, placeholder: "As the store's settings say" });
  const stage = h(".stack.snug");
  let chosen;

  async function run(file, isDryRun, show) {
    controls.disabled = true;
    try {
      checkSize(file, mostBytes);
      const given = { encoding: encoding.value(), from_user: fromUser.value.trim(), keep_days: days.value };
      const report = await send(file, { ...given, dry_run: isDryRun }, chooser.where(), stage);
      options.open ||= isDryRun && report.notes.length + report.problems.length > 0; // they may ask for one
      show(report);
    } catch (error) {
      options.open = true;
      const advice = !isDryRun && h("p", "Importing it again goes on from where this stopped, and adds nothing twice.");
      fill(stage, notice("bad", h("p.text", { role: "alert" }, error.message), advice));
      if (!stage.isConnected) throw error;
    } finally {
      controls.disabled = false;
    }
  }

  function showPlan(report) {
    const added = report.accepted + report.held + report.temporary + report.messages;
    const isNothing = !(added + report.updated + report.erased) && report.known > 0;
    const [label, style] = report.erased ? ["Import and erase", "danger.solid"] : ["Import", "primary"];
    const cancel = () => ((chosen = null), fill(stage));
    fill(
      stage,
      h("h3.text", { tabindex: -1 }, `What ${chosen.name} would ${report.erased + report.updated ? "change" : "add"}`),
      h("p.quiet", dotted(...report.formats, size(chosen.size), "nothing is stored yet")),
      summary(report),
      report.erased > 0 && erasureWarning(report),
      isNothing && h("p", "All of it has been imported before."),
      report.preview.length > 0 && [
        h("p.label", "The first memories"),
        h(".scroll", { tabindex: 0 }, bullets(report.preview)),
      ],
      h(
        ".row",
        report.formats.length > 0 && button(label, () => run(chosen, false, showResult), style),
        button("Cancel", cancel),
      ),
    ).firstChild.focus();
  }

  function showResult(report) {
    const title = `Imported ${chosen.name}`;
    const links = [
      h("a", { href: "#memories" }, "See the memories"),
      report.held > 0 && h("a", { href: "#review" }, "Review"),
    ];
    fill(stage, h("h3.text", { tabindex: -1 }, title), summary(report), h(".row.spread", links)).firstChild.focus();
    chosen = null;
    toast(`${title}.`);
    recount();
  }

  const preview = (file) => run((chosen = file), true, showPlan);
  const options = h(
    "details",
    h("summary", "Options"),
    h(".tiles", encoding.element, field("The user to import from", fromUser), field("Days to keep its messages", days)),
  );
  const zone = dropZone(
    "Drop a file here, or choose one",
    `${SOURCES}. Zip a folder. Up to ${size(mostBytes)}.`,
    (file) => controls.disabled || preview(file),
  );
  const controls = h("fieldset.stack.snug", { "aria-label": "The file to import" }, chooser.element, zone, options);
  // What is shown must be what the button would do.
  for (const part of [chooser.element, options]) part.addEventListener("change", () => chosen && preview(chosen));
  return card("Import", controls, stage);
}
