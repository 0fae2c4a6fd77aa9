// One of the engine's open questions, with its answers as controls. It takes questions of any kind.

import { h } from "../dom.js";
import { entrySearch, pickerButton } from "./picker.js";
import { columnName, sentence } from "./state.js";
import { t } from "../text.js";

/**
 * @typedef {import("./state.js").Fill} Fill
 * @typedef {import("./state.js").Question} Question
 * @typedef {import("./state.js").Choice} Choice
 */

/** More entries than this are chosen from a dropdown. */
const MOST_ENTRY_BUTTONS = 4;

/**
 * Where the engine tells the cells at fault, the page says it shorter than a terminal must.
 * @param {Fill} fill
 * @param {Question} question
 */
function wording(fill, { kind, cells, typed, reason, text, column }) {
  if (kind === "value" && cells) {
    return t("fill.ask.value", { value: typed?.subject || "", count: cells });
  }
  if (kind === "required" && cells) {
    const isAll = cells === fill.preview.counts.rows && !fill.column(column).is_fed;
    return isAll ? t("fill.ask.unfed") : t("fill.ask.gaps", { count: cells });
  }
  if (kind === "finding" && cells && reason) {
    return t("fill.ask.fault", { count: cells, reason: sentence(reason) });
  }
  const isUnmatched = kind === "finding" && !fill.preview.columns.some(({ is_fed }) => is_fed);
  return isUnmatched ? t("fill.ask.nothing") : sentence(text);
}

/** @param {import("./state.js").Answer} typed */
function typingHint({ answer, subject = "" }) {
  switch (answer) {
    case "constant":
    case "default":
    case "rate":
    case "unit":
      return t(`fill.type.${answer}`);
    case "entry":
      return t("fill.type.entry", { value: subject });
    default:
      return t("fill.type.other");
  }
}

/**
 * @param {Fill} fill
 * @param {import("./state.js").Answer} typed
 * @param {string} key
 */
function typingForm(fill, typed, key) {
  const hint = typingHint(typed);
  const input = h("input", {
    type: "text",
    required: true,
    placeholder: hint,
    "aria-label": hint,
    "data-key": key,
  });
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    return fill.answer({ ...typed, text: input.value.trim() });
  };
  return h(
    "form",
    { class: "typing", onsubmit: submit },
    input,
    h("button", { class: "small" }, t("fill.apply")),
  );
}

/**
 * @param {Fill} fill
 * @param {Choice} choice
 * @param {string} key
 */
function choiceButton(fill, { label, detail, answer }, key) {
  const isField = answer.answer === "field" && answer.text;
  const isWayOut = answer.answer === "accept" || answer.text === "";
  return h(
    "button",
    {
      class: isWayOut ? "small way-out" : "small choice",
      title: detail && sentence(detail),
      "data-key": `${key} ${label}`,
      onclick: () => fill.answer(answer),
    },
    h("span", {}, isField ? t("fill.ask.useField", { name: label }) : label),
    detail && !isWayOut && h("span", { class: "hint" }, detail),
  );
}

/**
 * @param {Fill} fill
 * @param {Question} question
 */
export function questionBlock(fill, question) {
  const { typed, column, list_size } = question;
  const key = `${question.kind} ${column} ${typed?.subject || ""}`;
  /** @param {Choice} choice */
  const isEntry = ({ answer }) =>
    list_size > 0 && answer.answer === typed?.answer && Boolean(answer.text);
  const entries = question.choices.filter(isEntry);
  const hasDropdown = list_size > Math.min(entries.length, MOST_ENTRY_BUTTONS);
  const buttons = question.choices.filter((choice) => !hasDropdown || !isEntry(choice));
  const isWayOut = (/** @type {Choice} */ { answer }) =>
    answer.answer === "accept" || answer.text === "";
  const own =
    typed &&
    (hasDropdown
      ? pickerButton({
          text: t("fill.pick.fromList"),
          label: column ? columnName(fill.column(column)) : sentence(question.text),
          key,
          search: entrySearch(fill, {
            column,
            question: fill.preview.questions.indexOf(question) + 1,
            near: question.kind === "value" ? typed.subject : "",
            suggested: entries.map(({ label }) => label),
          }),
          choose: (text) => fill.answer({ ...typed, text }),
        })
      : !list_size && typingForm(fill, typed, key));
  const samples = question.kind === "required" ? [] : question.samples;
  return h(
    "div",
    { class: "question" },
    h("p", {}, wording(fill, question)),
    samples.map((sample) => h("p", { class: "hint one-line" }, sample)),
    h(
      "div",
      { class: "row" },
      buttons.filter((choice) => !isWayOut(choice)).map((choice) =>
        choiceButton(fill, choice, key),
      ),
      own,
      buttons.filter(isWayOut).map((choice) => choiceButton(fill, choice, key)),
    ),
  );
}
