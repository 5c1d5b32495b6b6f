// Sending a file, or a new version of one, and saying what became of it.

import { placeName, whereIs } from "../lib/account.js";
import { get, getAll, post, put } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { openDialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { failure } from "../lib/failure.js";
import { scrubbed, size } from "../lib/format.js";
import { refresh } from "../lib/navigation.js";
import { toast } from "../lib/toast.js";
import { encodingField } from "./encoding.js";

export const sizeLimits = () => get("/limits");

// The server would cut such an upload off, which looks like a lost connection.
export function checkSize(file, most) {
  if (file.size <= most) return;
  throw failure(`${file.name} has ${size(file.size)}, over the limit of ${size(most)}.`);
}

async function asBase64(file) {
  checkSize(file, (await sizeLimits()).file_bytes);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(failure(`${file.name} cannot be read.`));
    reader.readAsDataURL(file.slice()); // a slice has no media type, which might hold a comma
  });
}

// A short text can fit several encodings, and only the user can tell which was meant.
function askForEncoding(stored, file) {
  const [dialog, encoding] = [openDialog(), encodingField()];
  const again = () => dialog.whileLocked(() => uploadVersion(stored, file, encoding.value())).then(dialog.close);
  const advice = h("p", `It was read as ${stored.read_as}. Reading it again makes a new version.`);
  const buttons = [dialog.cancel(), button("Read it again", again, "primary")];
  dialog.show(`The encoding of ${stored.name}`, [advice, encoding.element], buttons);
}

function announce(stored, file) {
  const saved =
    stored.versions > 1 ? `Saved as version ${stored.versions} of ${stored.name}.` : `Saved ${stored.name}.`;
  const secrets = stored.is_text
    ? "No secrets were found."
    : "It is not text, so it is kept as it is, with any secrets.";
  const isLegacy = stored.is_text && stored.read_as !== "utf-8";
  const readAs = isLegacy ? ` It was read as ${stored.read_as}: check its accented letters.` : "";
  toast(`${saved} ${scrubbed(stored.redactions) || secrets}${readAs}`, {
    action: isLegacy && button("Choose the encoding", () => askForEncoding(stored, file), "small"),
    lasts: stored.redactions > 0 || !stored.is_text || isLegacy,
  });
  refresh();
}

export async function uploadVersion(stored, file, encoding) {
  announce(await put(`/files/${stored.id}`, { content: await asBase64(file), encoding }, whereIs(stored)), file);
}

// A file of the same name in that place gets a new version. Of one in another project, only the user can tell.
export async function upload(file, where) {
  const content = await asBase64(file);
  const namesakes = await getAll("/files", { name: file.name, all_projects: true });
  const body = { conversation: null, name: file.name, content };
  const send = async () => announce(await post("/files", body, where), file);
  if (!namesakes.length || namesakes.some((other) => whereIs(other).project === where.project)) return send();
  const dialog = openDialog();
  const choice = (label, action, style) => button(label, () => dialog.whileLocked(action).then(dialog.close), style);
  const versions = namesakes.map((other) =>
    choice(`A new version of the one in ${placeName(other)}`, () => uploadVersion(other, file), "primary"),
  );
  const separate = choice(`A separate file in ${where.project ?? "Personal"}`, send);
  return dialog.show(
    `You already have a file called ${file.name}`,
    h(".stack.snug", versions, separate),
    dialog.cancel(),
  );
}
