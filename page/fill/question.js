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

/** Entries that are longer than this together are chosen from a dropdown, and not by buttons. */
const BUTTON_CHARACTERS = 30;
/** The engine's further guesses are seldom right, and each column's own dropdown has all fields. */
const FIELDS_OFFERED = 2;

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
    return fill.column(column).is_fed ? t("fill.ask.gaps", { count: cells }) : t("fill.ask.unfed");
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

/** @param {Choice} choice */
function isWayOut({ answer }) {
  return answer.answer === "accept" || answer.text === "";
}

/** @param {Choice} choice */
function isField({ answer }) {
  return answer.answer === "field" && Boolean(answer.text);
}

/**
 * @param {Fill} fill
 * @param {Choice} choice
 * @param {string} key
 */
function choiceButton(fill, choice, key) {
  const { label, detail, answer } = choice;
  const attributes = { "data-key": `${key} ${label}`, onclick: () => fill.answer(answer) };
  if (isWayOut(choice)) {
    const risk = answer.answer === "accept" && detail && t("fill.ask.risk", { label });
    return h("button", { ...attributes, class: "small way-out", title: detail }, risk || label);
  }
  return h(
    "button",
    { ...attributes, class: "small choice" },
    h("span", {}, isField(choice) ? t("fill.ask.useField", { name: label }) : label),
    detail && h("span", { class: "hint one-line", title: detail }, detail),
  );
}

/**
 * @param {Fill} fill
 * @param {Question} question
 * @param {import("./state.js").Answer} typed
 * @param {string[]} suggested
 * @param {string} key
 */
function entryPicker(fill, question, typed, suggested, key) {
  const { column, kind, text } = question;
  const number = fill.preview.questions.indexOf(question) + 1;
  const near = kind === "value" ? typed.subject : "";
  return pickerButton({
    text: t(typed.answer === "constant" ? "fill.pick.forAll" : "fill.pick.fromList"),
    label: near || (column ? columnName(fill.column(column)) : sentence(text)),
    key,
    search: entrySearch(fill, { column, question: number, near, suggested }),
    choose: (entry) => fill.answer({ ...typed, text: entry }),
  });
}

/**
 * @param {Fill} fill
 * @param {Question} question
 */
export function questionBlock(fill, question) {
  const { kind, typed, column, choices, list_size } = question;
  const key = `${kind} ${column} ${typed?.subject || ""}`;
  const entries = choices.filter(({ answer }) =>
    list_size > 0 && answer.answer === typed?.answer && answer.text,
  );
  const labels = entries.map(({ label }) => label);
  const hasDropdown = list_size > entries.length || labels.join("").length > BUTTON_CHARACTERS;
  // The fields that a plan's lost one may have become are told apart by their samples.
  const hidden = [
    ...choices.filter(isField).slice(FIELDS_OFFERED),
    ...(hasDropdown && kind !== "renamed" ? entries : []),
  ];
  const shown = choices.filter((choice) => !hidden.includes(choice));
  const button = (/** @type {Choice} */ choice) => choiceButton(fill, choice, key);
  const samples = kind === "required" ? [] : question.samples;
  return h(
    "div",
    { class: "question" },
    h("p", {}, wording(fill, question)),
    samples.map((sample) => h("p", { class: "hint sample", title: sample }, sample)),
    h(
      "div",
      { class: "row" },
      shown.filter((choice) => !isWayOut(choice)).map(button),
      typed && hasDropdown && entryPicker(fill, question, typed, labels, key),
      typed && !list_size && typingForm(fill, typed, key),
    ),
    !typed && !choices.length && h("p", { class: "hint" }, t("fill.ask.stuck")),
    h("div", { class: "row ways-out" }, shown.filter(isWayOut).map(button)),
  );
}
