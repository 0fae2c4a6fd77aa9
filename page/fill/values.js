// A column with a dropdown list: each of the seller's values is matched with an entry once.

import { get } from "../api.js";
import { h, setChildren } from "../dom.js";
import { entrySearch, pickerButton } from "./picker.js";
import { questionBlock } from "./question.js";
import { keepingFocus } from "./state.js";
import { t } from "../text.js";

/**
 * @typedef {import("./state.js").Fill} Fill
 * @typedef {{value: string, count: number, written: string, row: number, is_open: boolean}} GivenValue
 */

/** With no more values than this, all are in sight and need no search. */
const FEW_VALUES = 8;

/**
 * It lasts while the user answers, so that the rows stay where they are.
 * @param {Fill} fill
 * @param {number} number The column's.
 */
export function valueTable(fill, number) {
  const summary = h("summary", { "data-key": `values ${number}` });
  const rows = h("div", { class: "value-rows" });
  const note = h("p", { class: "hint" });
  const search = h("input", {
    type: "search",
    hidden: true,
    placeholder: t("fill.values.search"),
    "aria-label": t("fill.values.search"),
  });
  const element = h("details", { class: "values" }, summary, search, rows, note);
  /** @type {Map<string, number>} */
  const places = new Map();
  const questions = () =>
    fill.preview.questions.filter(({ kind, column }) => kind === "value" && column === number);

  /** @param {GivenValue} given */
  const valueRow = ({ value, count, written, row, is_open }) => {
    const choices = questions().find(({ typed }) => typed?.subject === value)?.choices || [];
    const suggested = choices.flatMap(({ answer }) =>
      (answer.answer === "entry" && answer.text ? [answer.text] : []),
    );
    return h(
      "div",
      { class: is_open ? "value-row open" : "value-row" },
      h("span", { class: "one-line", title: value }, value),
      h("span", { class: "hint" }, t("fill.products", { count })),
      h("span", { class: "soft", "aria-hidden": true }, "→"),
      pickerButton({
        text: is_open ? t("fill.pick.fromList") : written || t("fill.nothing"),
        label: value,
        key: `value ${value}`,
        current: is_open ? undefined : written,
        search: entrySearch(fill, { column: number, row, near: value, suggested }),
        choose: (text) => fill.answer({
          answer: "entry",
          column: fill.column(number).key,
          subject: value,
          text,
        }),
      }),
    );
  };

  let asked = 0;
  const load = async () => {
    const turn = ++asked;
    /** @type {{total: number, values: GivenValue[]}} */
    const { total, values } = await get(fill.path("values"), {
      column: number,
      terms: search.value,
    });
    if (turn !== asked) {
      return;
    }
    values.forEach(({ value }) => places.set(value, places.get(value) ?? places.size));
    values.sort((a, b) => Number(places.get(a.value)) - Number(places.get(b.value)));
    search.hidden = total <= FEW_VALUES && !search.value;
    note.textContent = total > values.length
      ? t("fill.values.more", { count: total - values.length })
      : "";
    // A field that lists several values in a cell has no table, and its items are asked one by one.
    const shown = total || search.value
      ? values.map(valueRow)
      : questions().map((each) => questionBlock(fill, each));
    keepingFocus(rows, () => setChildren(rows, shown));
  };
  const update = () => {
    const open = questions().length;
    summary.textContent = open ? t("fill.values.open") : t("fill.values.matched");
    summary.classList.toggle("open", open > 0);
    if (element.open) {
      load();
    } else if (open) {
      element.open = true;
    }
  };
  element.addEventListener("toggle", () => element.open && load());
  search.addEventListener("input", load);
  update();
  return { element, update };
}
