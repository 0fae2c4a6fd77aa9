// One cell of the grid: what is wrong with it, and the window in which it is changed.

import { get } from "../api.js";
import { h } from "../dom.js";
import { entrySearch, openPopup, searchList } from "./picker.js";
import { columnName, sentence } from "./state.js";
import { t } from "../text.js";

/**
 * @typedef {import("./state.js").Fill} Fill
 * @typedef {{
 *   row: number, column: number, text: string, earlier: string | null, faults: string[], objections: string[],
 *   marks: import("./grid.js").Mark[], like: number, has_list: boolean, is_formula: boolean,
 * }} CellFacts
 */

const QUOTED_CHARACTERS = 30;
/** A longer text is edited in a box of several lines. */
const ONE_LINE_CHARACTERS = 40;

/**
 * @param {Fill} fill
 * @param {number} row
 * @param {number} column
 * @returns {Promise<CellFacts>}
 */
export async function cellFacts(fill, row, column) {
  return { row, column, ...(await get(fill.path("cell"), { row, column })) };
}

/** @param {CellFacts} cell */
export function cellProblems({ faults, objections, marks }) {
  const tone = marks.includes("fault") ? "notice bad" : "notice warn";
  return [
    ...faults.map((reason) => h("p", { class: tone }, sentence(reason))),
    ...objections.map((message) =>
      h("p", { class: "notice bad" }, h("strong", {}, t("fill.cell.objection")), " ", message),
    ),
  ];
}

/** @param {CellFacts} cell */
function likeLabel({ text, like }) {
  const shown = text.length > QUOTED_CHARACTERS ? `${text.slice(0, QUOTED_CHARACTERS)}…` : text;
  return text
    ? t("fill.cell.allLike", { count: like, text: shown })
    : t("fill.cell.allEmpty", { count: like });
}

/**
 * @param {string} label
 * @param {string} text
 * @param {(text: string) => unknown} save
 */
function textEditor(label, text, save) {
  const isLong = text.length > ONE_LINE_CHARACTERS || text.includes("\n");
  const box = h("textarea", { rows: isLong ? 6 : 1, autofocus: true, "aria-label": label }, text);
  const length = h("span", { class: "hint push" });
  const count = () => (length.textContent = t("fill.cell.length", { count: box.value.length }));
  box.addEventListener("input", count);
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      save(box.value);
    }
  });
  count();
  const buttons = h(
    "div",
    { class: "row" },
    h("button", { class: "primary small", onclick: () => save(box.value) }, t("fill.cell.save")),
    length,
  );
  return { box, buttons };
}

/**
 * @param {Fill} fill
 * @param {CellFacts} cell
 * @param {DOMRect} place
 * @param {string} typed What replaces the cell's text from the start, or "".
 */
export function editCell(fill, cell, place, typed) {
  const { row, column } = cell;
  const label = t("fill.cell.title", { name: columnName(fill.column(column)), row: String(row) });
  const allLike = h("input", { type: "checkbox" });
  const offer =
    cell.like > 1 && h("label", { class: "like" }, allLike, h("span", {}, likeLabel(cell)));
  /** @param {string} text */
  const save = (text) => {
    popup.close();
    // A text box turns every kind of line break into one.
    const isSame = text === cell.text.replace(/\r\n?/g, "\n");
    return isSame || fill.change("cells", { row, column, text, all_like: allLike.checked });
  };
  const search = entrySearch(fill, { column, row, near: cell.text });
  const editor = cell.has_list ? null : textEditor(label, typed || cell.text, save);
  const popup = openPopup(
    place,
    label,
    editor?.box,
    // Choosing an entry saves it at once, so there the offer comes first.
    !editor && offer,
    !editor &&
      searchList({
        label: t("fill.pick.search"),
        search,
        choose: save,
        current: cell.text,
        terms: typed,
      }),
    ...cellProblems(editor ? cell : { ...cell, faults: [] }),
    editor && offer,
    editor?.buttons,
  );
  const input = editor?.box || popup.querySelector("input");
  const selectsAll = editor && !typed && editor.box.rows === 1;
  input?.setSelectionRange(selectsAll ? 0 : input.value.length, input.value.length);
}
