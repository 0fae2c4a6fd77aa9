// A request, and what came of it: a workbook, an answer, or a failure.

import { address, asSentence, get } from "../api.js";
import { h, newId, setChildren } from "../dom.js";
import { t } from "../text.js";
import { fileName } from "./types.js";

/**
 * @typedef {import("./types.js").Turn} Turn
 * @typedef {import("./types.js").Outcome} Outcome
 */

const SMALLEST_LEGIBLE_SCALE = 0.6;

/**
 * @param {Turn} turn
 * @param {boolean} isFirst Later turns are about the workbook above them.
 */
export function requestView({ request, book, files }, isFirst) {
  const names = book && isFirst ? [fileName(book), ...files] : files;
  const chips = names.map((name) => h("li", { class: "chip" }, name));
  return h(
    "div",
    { class: "request" },
    h("h2", {}, request),
    chips.length > 0 && h("ul", { class: "row", "aria-label": t("chat.files") }, chips),
  );
}

/**
 * @param {string[]} headings
 * @param {import("../dom.js").Child[][]} rows
 */
function table(headings, rows) {
  const head = h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)));
  const body = rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))));
  return h("table", { class: "facts" }, h("thead", {}, head), h("tbody", {}, body));
}

/**
 * A part that is built when it is first opened.
 * @param {string} title
 * @param {boolean} open
 * @param {() => Node | Promise<Node>} build
 */
function section(title, open, build) {
  const details = h("details", { open }, h("summary", {}, title));
  details.addEventListener("toggle", async () => details.append(await build()), { once: true });
  return details;
}

/**
 * @param {string} path
 * @param {string} sheet
 */
function sheetPicture(path, sheet) {
  const at = (/** @type {number} */ scale) => address(`${path}/picture`, { sheet, scale });
  const alt = t("chat.picture", { name: sheet });
  const picture = h("img", { srcset: `${at(1)} 1x, ${at(2)} 2x`, alt });
  picture.addEventListener("error", () => picture.replaceWith(h("p", {}, t("chat.noPicture"))));
  picture.addEventListener("load", () => {
    picture.style.minWidth = `${picture.naturalWidth * SMALLEST_LEGIBLE_SCALE}px`;
  });
  return picture;
}

/**
 * The sheets as tabs, which the arrow keys move between.
 * @param {string} path
 * @param {string[]} sheets
 */
function preview(path, sheets) {
  const panel = h("div", { class: "sheet-picture", role: "tabpanel", tabindex: 0, id: newId() });
  const tabs = sheets.map((sheet, place) => {
    const onclick = () => choose(place);
    return h("button", { role: "tab", id: newId(), "aria-controls": panel.id, onclick }, sheet);
  });
  let chosen = 0;

  /** @param {number} place */
  function choose(place) {
    chosen = place;
    for (const [i, tab] of tabs.entries()) {
      tab.setAttribute("aria-selected", String(i === place));
      tab.tabIndex = i === place ? 0 : -1;
    }
    panel.setAttribute("aria-labelledby", tabs[place].id);
    setChildren(panel, sheetPicture(path, sheets[place]));
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    /** @type {Record<string, number | undefined>} */
    const places = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: -1 };
    const place = places[event.key];
    if (place !== undefined) {
      event.preventDefault();
      choose((place + tabs.length) % tabs.length);
      tabs[chosen].focus();
    }
  }

  choose(0);
  const list = h("div", { role: "tablist", "aria-label": t("chat.sheetTabs"), onkeydown }, tabs);
  const onchange = () => panel.classList.toggle("actual-size");
  const box = h("input", { type: "checkbox", onchange });
  const zoom = h("label", { class: "row push" }, box, t("chat.actualSize"));
  const hint = h("p", { class: "hint" }, t("chat.pictureHint"));
  return h("div", { class: "preview" }, h("div", { class: "row" }, list, zoom), panel, hint);
}

/** @param {string} path */
async function changes(path) {
  /** @typedef {{kind: string, sheet?: string, range?: string, message: string}} Change */
  /** @type {{changes: Change[], omitted?: number}} */
  const diff = await get(`${path}/diff`);
  const list = (/** @type {Change[]} */ some) =>
    table(
      [t("chat.changeWhere"), t("chat.changeWhat")],
      some.map(({ sheet, range, message }) => [
        [sheet, range].filter(Boolean).join(" ") || t("chat.wholeBook"),
        asSentence(message),
      ]),
    );
  const looks = diff.changes.filter(({ kind }) => kind === "format");
  const results = diff.changes.filter(({ kind }) => kind === "result");
  const content = diff.changes.filter(({ kind }) => kind !== "format" && kind !== "result");
  const looksTitle = t("chat.lookChanges", { count: looks.length });
  const omitted = diff.omitted ?? 0;
  return h(
    "div",
    { class: "stack changes" },
    content.length > 0 && list(content),
    results.length > 0 && section(t("chat.resultChanges"), false, () => list(results)),
    looks.length > 0 && section(looksTitle, content.length === 0, () => list(looks)),
    omitted > 0 && h("p", { class: "hint" }, t("chat.moreChanges", { count: omitted })),
  );
}

/** @param {Outcome["closing"]} closing */
function closingViews(closing = {}) {
  const parts = [
    { title: t("chat.notDone"), text: closing.not_done, tone: "warn" },
    { title: t("chat.assumed"), text: closing.assumed, tone: "model" },
    { title: t("chat.said"), text: closing.text, tone: "model" },
  ];
  return parts
    .filter(({ text }) => text)
    .map(({ title, text, tone }) => {
      const words = h("p", { class: "prose" }, text);
      return h("div", { class: `notice ${tone}` }, h("strong", {}, title), words);
    });
}

/**
 * @param {Turn} turn
 * @param {Outcome} outcome
 * @param {string} path
 * @param {boolean} isOpen
 */
function resultView(turn, outcome, path, isOpen) {
  const counts = [
    t("chat.sheets", { count: outcome.sheets.length }),
    outcome.formulas > 0 && t("chat.formulas", { count: outcome.formulas }),
    outcome.charts > 0 && t("chat.charts", { count: outcome.charts }),
  ];
  const title = h(
    "div",
    { class: "result-name" },
    h("h3", {}, fileName(String(outcome.result))),
    h("p", { class: "hint" }, counts.filter(Boolean).join(" · ")),
  );
  const report = () => h("ul", { class: "report" }, outcome.lines.map((line) => h("li", {}, line)));
  return h(
    "div",
    { class: "card stack" },
    h(
      "div",
      { class: "row" },
      title,
      outcome.pdf &&
        h("a", { class: "button", href: `${path}/pdf`, download: "" }, t("chat.downloadPdf")),
      h("a", { class: "button primary", href: `${path}/result`, download: "" }, t("chat.download")),
    ),
    closingViews(outcome.closing),
    outcome.lines.length > 0 && section(t("chat.report"), isOpen, report),
    turn.kind === "edit" && section(t("chat.changes"), isOpen, () => changes(path)),
    outcome.sheets.length > 0 &&
      section(t("chat.preview"), isOpen, () => preview(path, outcome.sheets)),
  );
}

/** @param {import("./types.js").Answer} answer */
function answerView({ parts }) {
  const words = parts.map(({ text, formula }) =>
    formula ? h("mark", { title: formula }, text) : text,
  );
  const rows = parts
    .filter(({ formula }) => formula)
    .map(({ text, formula }) => [text, h("code", {}, formula)]);
  const figures = () => table([t("chat.figure"), t("chat.formula")], rows);
  return h(
    "div",
    { class: "card stack" },
    h("p", { class: "prose answer" }, words),
    rows.length > 0 && section(t("chat.figures"), false, figures),
  );
}

/**
 * In one sentence, as for a screen reader.
 * @param {Outcome | undefined} outcome
 */
export function outcomeSummary(outcome) {
  if (!outcome || outcome.cancelled) {
    return t(outcome ? "chat.cancelled" : "chat.interrupted");
  }
  if (outcome.result) {
    return t("chat.ready", { name: fileName(outcome.result) });
  }
  return outcome.answer ? outcome.answer.text : asSentence(String(outcome.error));
}

/**
 * @param {Turn} turn
 * @param {string} path The turn's address at the server.
 * @param {(() => unknown) | undefined} takeBack Only for the last turn.
 */
export function outcomeView(turn, path, takeBack) {
  const { outcome } = turn;
  if (outcome?.result) {
    return resultView(turn, outcome, path, takeBack !== undefined);
  }
  if (outcome?.answer) {
    return answerView(outcome.answer);
  }
  const hasFailed = Boolean(outcome && !outcome.cancelled);
  return h(
    "div",
    { class: `notice stack failure ${hasFailed ? "bad" : ""}` },
    hasFailed && h("strong", {}, t("chat.failed")),
    h("p", { class: "prose" }, outcomeSummary(outcome)),
    takeBack && h("button", { onclick: takeBack }, t("chat.takeBack")),
  );
}
