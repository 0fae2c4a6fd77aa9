// The shell: the bar at the top, and the view that the address names, as in #fill/ID/review.

import { clearProblem, liveRegions, showProblem } from "./controls.js";
import { h } from "./dom.js";
import * as fill from "./fill.js";
import { t } from "./text.js";
import { LANGUAGE } from "./texts.js";

/**
 * A view's `show` builds it in an empty element. `path` is what follows its name in the address,
 * and `signal` aborts when the user leaves. The element gets the event "refresh" when the user
 * comes back from another tab, where the work may have changed.
 *
 * @typedef {(slot: HTMLElement, path: string[], signal: AbortSignal) => unknown} Show
 * @type {{name: string, title: string, show: Show}[]}
 */
const VIEWS = [{ name: "fill", title: t("shell.fill"), show: fill.show }];

const links = VIEWS.map(({ name, title }) => h("a", { href: `#${name}` }, title));
let slot = h("main");
let leaving = new AbortController();

/** @param {boolean} takesFocus */
async function showView(takesFocus) {
  const [name, ...path] = location.hash.slice(1).split("/");
  const view = VIEWS.find((each) => each.name === name) || VIEWS[0];
  links.forEach((link, i) => link.setAttribute("aria-current", VIEWS[i] === view ? "page" : "false"));
  document.title = `${view.title} – xlmason`;
  clearProblem();
  leaving.abort();
  leaving = new AbortController();
  const fresh = h("main", { class: `view-${view.name}`, tabindex: -1, "aria-label": view.title });
  slot.replaceWith(fresh);
  slot = fresh;
  if (takesFocus) {
    slot.focus({ preventScroll: true });
  }
  await view.show(slot, path, leaving.signal);
}

document.documentElement.lang = LANGUAGE;
document.body.append(
  h("button", { class: "skip", onclick: () => slot.focus() }, t("shell.skip")),
  h(
    "header",
    { class: "bar" },
    h("span", { class: "brand" }, h("img", { src: "icon.svg", alt: "" }), "xlmason"),
    h("nav", { "aria-label": t("shell.views") }, links),
  ),
  slot,
  ...liveRegions,
);

addEventListener("hashchange", () => showView(true));
addEventListener("unhandledrejection", (event) => {
  if (event.reason.name === "AbortError") {
    event.preventDefault();
  } else {
    showProblem(event.reason.message);
  }
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) {
    slot.dispatchEvent(new Event("refresh"));
  }
});
// A file that misses its place would otherwise be opened in place of the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    const transfer = /** @type {DragEvent} */ (event).dataTransfer;
    if (transfer && transfer.types.includes("Files")) {
      event.preventDefault();
    }
  });
}
showView(false);
