// The field in which the user names a file's encoding.

import { field } from "../lib/controls.js";
import { h } from "../lib/dom.js";

const COMMON = {
  "utf-8": "Unicode",
  cp1252: "Western European",
  cp1250: "Central European",
  cp1251: "Cyrillic",
  cp1253: "Greek",
  cp1254: "Turkish",
  cp1257: "Baltic",
  cp932: "Japanese",
  gb18030: "Chinese",
  cp949: "Korean",
};

export function encodingField() {
  const input = h("input", { placeholder: "Detected, or such as cp1252", list: "encodings" });
  const offers = Object.entries(COMMON).map(([value, label]) => h("option", { value, label }));
  const element = h("div", field("Encoding", input), h("datalist", { id: "encodings" }, offers));
  return { element, value: () => input.value.trim() || null };
}
