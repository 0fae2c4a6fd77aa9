// Filling a template.

import { h } from "./dom.js";
import { t } from "./text.js";

/** @param {HTMLElement} slot */
export function show(slot) {
  slot.append(h("div", { class: "column" }, h("h1", {}, t("fill.title"))));
}
