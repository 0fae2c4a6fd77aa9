// The shell: the bar at the top, and the view that the address names, as in #fill/ID/review.

import { ApiError, post } from "./api.js";
import * as chat from "./chat/view.js";
import { clearProblem, confirmWith, liveRegions, showProblem } from "./controls.js";
import { h, setChildren } from "./dom.js";
import * as fill from "./fill.js";
import * as settings from "./settings.js";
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
const VIEWS = [
  { name: "fill", title: t("shell.fill"), show: fill.show },
  { name: "chat", title: t("shell.chat"), show: chat.show },
  { name: "settings", title: t("shell.settings"), show: settings.show },
];

const links = VIEWS.map(({ name, title }) => h("a", { href: `#${name}` }, title));
let slot = h("main");
let leaving = new AbortController();

/** @param {boolean} takesFocus */
async function showView(takesFocus) {
  const [name, ...path] = location.hash.slice(1).split("/");
  const view = VIEWS.find((each) => each.name === name) || VIEWS[0];
  for (const [i, link] of links.entries()) {
    link.setAttribute("aria-current", VIEWS[i] === view ? "page" : "false");
  }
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

async function quit() {
  const hint = h("p", {}, t("shell.quitHint"));
  if (!(await confirmWith(t("shell.quitTitle"), [hint], t("shell.quit")))) {
    return;
  }
  leaving.abort();
  await post("/api/quit");
  const heading = h("h1", { tabindex: -1 }, t("shell.closed"));
  const farewell = h("div", { class: "column stack" }, heading, h("p", {}, t("shell.closedHint")));
  setChildren(document.body, h("main", {}, farewell));
  heading.focus();
}

document.documentElement.lang = LANGUAGE;
document.body.append(
  h("button", { class: "skip", onclick: () => slot.focus() }, t("shell.skip")),
  h(
    "header",
    { class: "bar" },
    h("span", { class: "brand" }, h("img", { src: "icon.svg", alt: "" }), "xlmason"),
    h("nav", { "aria-label": t("shell.views") }, links),
    h("button", { class: "quiet", onclick: quit }, t("shell.quit")),
  ),
  slot,
  ...liveRegions,
);

addEventListener("hashchange", () => showView(true));
addEventListener("unhandledrejection", (event) => {
  const wasLeft = event.reason.name === "AbortError";
  if (!wasLeft) {
    showProblem(event.reason.message);
  }
  // Only a fault of the page's own belongs in the console.
  if (wasLeft || event.reason instanceof ApiError) {
    event.preventDefault();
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
