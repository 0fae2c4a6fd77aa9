// The second step: what goes into each of the template's columns.

import { h, setChildren } from "../dom.js";
import { questionBlock } from "./question.js";
import { changeSource } from "./source.js";
import { columnName, keepingFocus, sentence, withoutRepeats } from "./state.js";
import { valueTable } from "./values.js";
import { t } from "../text.js";

/**
 * @typedef {import("./state.js").Fill} Fill
 * @typedef {import("./state.js").Column} Column
 * @typedef {import("./state.js").Question} Question
 */

/**
 * Questions about a few products wait for the review, where those are in sight.
 * @param {Fill} fill
 * @param {Question} question
 */
function concernsMatching(fill, { kind, column, cells }) {
  if (kind === "required") {
    return !fill.column(column)?.is_fed || cells === fill.preview.counts.rows;
  }
  return kind === "finding" ? !fill.preview.counts.rows : !["proposals", "decision"].includes(kind);
}

/**
 * @param {Fill} fill
 * @param {number} column
 */
function questionsAbout(fill, column) {
  const own = fill.preview.questions.filter((question) => question.column === column);
  return withoutRepeats(own.filter((question) => concernsMatching(fill, question)));
}

/** @param {Column} column */
function sourceName({ is_fed, field, rule, basis }) {
  if (!rule || (!is_fed && basis === "unsure")) {
    return null;
  }
  if (field) {
    return field;
  }
  if (rule.value !== undefined) {
    return rule.value === "" ? null : t("fill.match.constant", { value: String(rule.value) });
  }
  return typeof rule.text === "string"
    ? rule.text
    : t(rule.ask ? "fill.match.decided" : "fill.match.derived");
}

/** @param {Column} column */
function reason({ basis, field, why, steps, by_model, is_fed }) {
  if (basis === "unsure" && field && !is_fed) {
    return t("fill.match.perhaps", { name: field, why: sentence(why || "") });
  }
  if (basis === "none" || (!is_fed && basis !== "unsure")) {
    return "";
  }
  if (basis === "sure" || basis === "unsure") {
    return sentence(why || steps || "");
  }
  const origin = basis === "answered" && by_model ? "" : t(`fill.match.basis.${basis}`);
  return [origin, steps].filter(Boolean).join(" · ");
}

/**
 * @param {Column} column
 * @param {Question[]} questions
 * @returns {"open" | "unsure" | "waiting" | "fed" | "empty"}
 */
function standing(column, questions) {
  if (questions.length) {
    return questions.every(({ is_optional }) => is_optional) ? "unsure" : "open";
  }
  if (column.is_fed) {
    return "fed";
  }
  return column.faults ? "waiting" : "empty";
}

/**
 * @param {Fill} fill
 * @param {Column} column
 * @param {string} state
 */
function rowCells(fill, column, state) {
  const name = sourceName(column);
  const shown = name || t("fill.match.none");
  /** @type {HTMLElement} */
  const source = h(
    "button",
    {
      class: name ? "chooser" : "chooser unset",
      "aria-haspopup": "dialog",
      "aria-label": `${columnName(column)}: ${shown}`,
      "data-key": `source ${column.column}`,
      onclick: () => changeSource(fill, column, source),
    },
    h("span", {}, shown),
  );
  return [
    h(
      "div",
      { class: "match-column" },
      h(
        "div",
        { class: "row" },
        h("h3", {}, columnName(column)),
        state === "open" && h("span", { class: "badge bad" }, t("fill.match.open")),
        state === "unsure" && h("span", { class: "badge warn" }, t("fill.match.unsure")),
        state === "waiting" && h("span", { class: "badge" }, t("fill.match.waiting")),
        column.by_model && h("span", { class: "badge model" }, t("fill.model.mark")),
      ),
      column.help && h("p", { class: "hint help", title: column.help }, column.help),
    ),
    h(
      "div",
      { class: "match-source" },
      source,
      h("p", { class: "hint" }, state === "waiting" ? t("fill.match.waits") : reason(column)),
    ),
    h(
      "ul",
      { class: "samples", "aria-label": t("fill.match.samples") },
      column.samples.map((sample) => h("li", { class: "one-line", title: sample }, sample)),
    ),
  ];
}

/**
 * A row is built anew only when it has changed: a template may have hundreds.
 * @param {Fill} fill
 * @param {number} number
 */
function matchRow(fill, number) {
  const element = h("li", { class: "match" });
  /** @type {ReturnType<typeof valueTable> | null} */
  let values = null;
  let drawn = "";
  const update = () => {
    const column = fill.column(number);
    const questions = questionsAbout(fill, number);
    const now = JSON.stringify(
      [column, questions, questions.map((each) => fill.preview.questions.indexOf(each))],
    );
    const hasValues = column.has_list && column.is_fed && Boolean(column.field);
    values?.update();
    if (now === drawn) {
      return;
    }
    drawn = now;
    values = hasValues ? values || valueTable(fill, number) : null;
    const state = standing(column, questions);
    const asked = questions.filter(({ kind }) => kind !== "value" || !hasValues);
    element.dataset.state = state;
    keepingFocus(element, () => {
      [...element.children].filter((child) =>
        child !== values?.element,
      ).forEach((child) => child.remove());
      element.prepend(
        ...rowCells(fill, column, state),
        h("div", { class: "asked" }, asked.map((question) => questionBlock(fill, question))),
      );
      if (values && !values.element.isConnected) {
        element.append(values.element);
      }
    });
  };
  update();
  return { element, update, number };
}

/**
 * @param {string} title
 * @param {{element: HTMLElement}[]} rows
 * @param {boolean} isOpen
 */
function group(title, rows, isOpen) {
  const heads = /** @type {const} */ (["column", "source", "samples"]).map((name) =>
    h("span", {}, t(`fill.match.${name}`)),
  );
  return h(
    "details",
    { class: "match-group", open: isOpen, hidden: !rows.length },
    h("summary", {}, h("h2", {}, title), " ", h("span", { class: "badge" }, rows.length)),
    h(
      "div",
      { class: "match-list" },
      h("div", { class: "match-heads hint", "aria-hidden": true }, heads),
      h("ul", {}, rows.map(({ element }) => element)),
    ),
  );
}

/** @type {import("../fill.js").ShowStep} */
export function showMatches(slot, fill) {
  const rows = fill.preview.columns
    .filter(({ label, is_fed, column }) => label || is_fed || questionsAbout(fill, column).length)
    .map(({ column }) => matchRow(fill, column));
  /** @param {{number: number, element: HTMLElement}} row */
  const groupOf = ({ number, element }) => {
    const isAskedFor = questionsAbout(fill, number).some(({ kind }) => kind === "required");
    return fill.column(number).required || isAskedFor
      ? 0
      : element.dataset.state === "empty" ? 2 : 1;
  };
  const members = [0, 1, 2].map((place) => rows.filter((row) => groupOf(row) === place));
  const groups = [
    group(t("fill.match.required"), members[0], true),
    group(t("fill.match.optional"), members[1], true),
    group(t("fill.match.unused"), members[2], !members[0].length && !members[1].length),
  ];

  const search = h("input", {
    type: "search",
    placeholder: t("fill.match.search"),
    "aria-label": t("fill.match.search"),
  });
  const onlyOpen = h("input", { type: "checkbox" });
  const isOpen = (/** @type {{element: HTMLElement}} */ { element }) =>
    ["open", "unsure"].includes(element.dataset.state || "");
  const filter = () => {
    const terms = search.value.trim().toLowerCase();
    for (const row of rows) {
      const { label, field } = fill.column(row.number);
      row.element.hidden = !`${label} ${field || ""}`.toLowerCase().includes(terms) ||
        (onlyOpen.checked && !isOpen(row));
    }
    groups.forEach((each, i) => {
      each.hidden = members[i].every(({ element }) => element.hidden);
      each.open = each.open || Boolean(terms) || onlyOpen.checked;
    });
  };
  search.addEventListener("input", filter);
  onlyOpen.addEventListener("change", filter);

  const counts = h("div", { class: "row" });
  const general = h("div", { class: "stack general" });
  const update = () => {
    rows.forEach((row) => row.update());
    // An answer, such as the category, may make further columns required.
    for (const row of members[2].filter((each) => groupOf(each) === 0)) {
      members[2].splice(members[2].indexOf(row), 1);
      members[0].push(row);
      groups[0].querySelector("ul")?.append(row.element);
      groups[0].hidden = false;
      groups.forEach((each, i) =>
        setChildren(/** @type {Element} */ (each.querySelector(".badge")), members[i].length),
      );
    }
    const count = (/** @type {string} */ state) =>
      rows.filter(({ element }) => element.dataset.state === state).length;
    setChildren(
      counts,
      h("span", { class: "badge good" }, t("fill.match.countFed", { count: count("fed") })),
      count("open") > 0 &&
        h("span", { class: "badge bad" }, t("fill.match.countOpen", { count: count("open") })),
      count("unsure") > 0 &&
        h("span", { class: "badge warn" }, t("fill.match.countUnsure", { count: count("unsure") })),
    );
    keepingFocus(slot, () =>
      setChildren(
        general,
        questionsAbout(fill, 0).map((question) =>
          h("div", { class: "notice warn" }, questionBlock(fill, question)),
        ),
      ),
    );
  };
  update();
  slot.append(
    h(
      "div",
      { class: "fill-page" },
      h(
        "header",
        {},
        h("h1", {}, t("fill.match.title")),
        h("p", { class: "soft" }, t("fill.match.lead")),
      ),
      general,
      h(
        "div",
        { class: "row match-tools" },
        counts,
        h("label", { class: "row push" }, onlyOpen, t("fill.match.onlyOpen")),
        search,
      ),
      groups,
    ),
  );
  return update;
}
