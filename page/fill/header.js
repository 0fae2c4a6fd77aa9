// A picture of the template's own header, on which the user moves the rows that xlmason found.

import { address } from "../api.js";
import { field } from "../controls.js";
import { h } from "../dom.js";
import { sentence } from "./state.js";
import { t } from "../text.js";

/**
 * @typedef {import("./state.js").Fill} Fill
 * @typedef {import("./state.js").Header} Header
 * @typedef {"header_row" | "data_start_row"} RowName
 * @typedef {{row: number, top: number, height: number}} DrawnRow
 */

/**
 * Products start below the column names, so moving one row past the other takes that along.
 * @param {Fill} fill
 * @param {Header} header
 * @param {RowName} name
 * @param {number} row
 */
function moveRow(fill, { sheet, header_row, data_start_row }, name, row) {
  const start = Math.max(row, 2);
  const rows =
    name === "header_row"
      ? { header_row: row, data_start_row: Math.max(data_start_row, row + 1) }
      : { header_row: Math.min(header_row, start - 1), data_start_row: start };
  return fill.change("place", { sheet, ...rows });
}

/**
 * A tag beside a row, which can be dragged to another. The keyboard has the fields above.
 * @param {DrawnRow[]} drawn
 * @param {RowName} name
 * @param {number} row
 * @param {(row: number) => unknown} move
 */
function marker(drawn, name, row, move) {
  const tag = h("span", { class: "marker-tag" }, t(`fill.header.tag.${name}`));
  const band = h("div", { class: `marker ${name}` }, tag);
  let target = drawn.find((each) => each.row >= row) || drawn[drawn.length - 1];
  const draw = () => {
    band.style.top = `${target.top}px`;
    band.style.height = name === "header_row" ? `${target.height}px` : "";
  };
  const first = target;
  draw();
  tag.addEventListener("pointerdown", (event) => tag.setPointerCapture(event.pointerId));
  tag.addEventListener("pointermove", (event) => {
    if (tag.hasPointerCapture(event.pointerId) && band.parentElement) {
      const y = event.clientY - band.parentElement.getBoundingClientRect().top;
      target = drawn.find(({ top, height }) => y < top + height) || drawn[drawn.length - 1];
      draw();
    }
  });
  tag.addEventListener("pointerup", () => target !== first && move(target.row));
  return band;
}

/**
 * @param {Fill} fill
 * @param {Header} header
 */
function picture(fill, header) {
  /** @type {DrawnRow[]} */
  const drawn = [];
  let top = 0;
  for (const { row, height } of header.rows.filter((each) => each.height > 0)) {
    drawn.push({ row, top, height });
    top += height;
  }
  if (!drawn.length) {
    return null;
  }
  const numbers = drawn.map(({ row, height }) => {
    const number = h("span", {}, row);
    number.style.height = `${height}px`;
    return number;
  });
  const image = h("img", {
    src: address(fill.path("header.png"), { revision: fill.state.revision }),
    alt: t("fill.header.picture", { sheet: header.sheet }),
    width: Math.round(header.width),
    height: Math.round(top),
    draggable: "false",
  });
  const markers = /** @type {RowName[]} */ (["header_row", "data_start_row"]).map((name) =>
    marker(drawn, name, header[name], (row) => moveRow(fill, header, name, row)),
  );
  return h(
    "div",
    { class: "header-picture" },
    h("div", { class: "row-numbers", "aria-hidden": true }, numbers),
    h("div", { class: "picture-window", tabindex: 0 }, image),
    markers,
  );
}

/**
 * @param {Fill} fill
 * @param {Header} header
 */
function existingChoice(fill, header) {
  const chosen = fill.state.existing;
  if (!header.occupied || !fill.state.preview || chosen === "update") {
    return null;
  }
  const options = /** @type {const} */ (["replace", "keep"]).map((text) =>
    h("option", { value: text, selected: text === chosen }, t(`fill.header.${text}`)),
  );
  /** @type {HTMLSelectElement} */
  const select = h(
    "select",
    {
      "data-key": "existing",
      onchange: () => fill.answer({ answer: "existing", text: select.value }),
    },
    !chosen && h("option", { selected: true, disabled: true }, t("fill.choose")),
    options,
  );
  return field(t("fill.header.existing", { count: header.occupied }), select);
}

/**
 * @param {Fill} fill
 * @param {Header} header
 */
export function headerCard(fill, header) {
  /** @type {HTMLSelectElement} */
  const sheets = h(
    "select",
    { "data-key": "sheet", onchange: () => fill.change("place", { sheet: sheets.value }) },
    header.sheets.map((name) =>
      h("option", { value: name, selected: name === header.sheet }, name),
    ),
  );
  /** @param {RowName} name */
  const rowField = (name) => {
    const input = h("input", {
      type: "number",
      min: 1,
      required: true,
      value: header[name],
      "data-key": name,
    });
    input.addEventListener("change", () =>
      input.reportValidity() && moveRow(fill, header, name, input.valueAsNumber),
    );
    return field(t(`fill.header.${name}`), input);
  };
  return h(
    "section",
    { class: "card stack" },
    h(
      "header",
      {},
      h("h2", {}, t("fill.header.title")),
      h("p", { class: "soft" }, t("fill.header.hint")),
    ),
    h(
      "div",
      { class: "row header-fields" },
      field(t("fill.header.sheet"), sheets),
      rowField("header_row"),
      rowField("data_start_row"),
      existingChoice(fill, header),
    ),
    picture(fill, header),
    header.evidence.length > 0 &&
      h(
        "details",
        { class: "hint" },
        h("summary", {}, t("fill.header.why")),
        h("ul", {}, header.evidence.map((line) => h("li", {}, sentence(line)))),
      ),
  );
}
