// The window that changes what feeds a column: a field, one value, a pattern, or a conversion.

import { field } from "../controls.js";
import { h, newId, setChildren } from "../dom.js";
import { entrySearch, openPopup, searchList } from "./picker.js";
import { columnName, sentence } from "./state.js";
import { t } from "../text.js";

/**
 * @typedef {import("./state.js").Fill} Fill
 * @typedef {import("./state.js").Column} Column
 * @typedef {import("./state.js").Answer} Answer
 * @typedef {(fill: Fill, column: Column, give: (...answers: Answer[]) => unknown) => HTMLElement} Pane
 */

const UNITS = [
  "mg",
  "g",
  "kg",
  "t",
  "oz",
  "lb",
  "mm",
  "cm",
  "m",
  "in",
  "ft",
  "yd",
  "ml",
  "cl",
  "l",
  "fl oz",
  "gal",
];

/**
 * @param {() => unknown} apply
 * @param {import("../dom.js").Child[]} children
 */
function form(apply, ...children) {
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    apply();
  };
  return h(
    "form",
    { class: "stack", onsubmit: submit },
    children,
    h("div", {}, h("button", { class: "primary" }, t("fill.apply"))),
  );
}

/** @type {Pane} */
function fieldPane(fill, column, give) {
  const likely = [column.field, ...(column.others || [])];
  const rank = (/** @type {string} */ name) =>
    (likely.includes(name) ? likely.indexOf(name) : likely.length);
  const fields = [...fill.preview.fields].sort((a, b) => rank(a.name) - rank(b.name));
  return searchList({
    label: t("fill.source.search"),
    current: (column.is_fed && column.field) || undefined,
    search: async (terms) => {
      const holds = (/** @type {string} */ text) =>
        text.toLowerCase().includes(terms.toLowerCase());
      const named = fields.filter(({ name }) => holds(name));
      const byValue = fields.filter(({ name, samples }) => !holds(name) && holds(samples));
      return {
        options: [...named, ...byValue].map(({ name, samples }) =>
          ({ label: name, value: name, detail: samples }),
        ),
      };
    },
    choose: (text) => give({ answer: "field", text }),
  });
}

/** @type {Pane} */
function constantPane(fill, column, give) {
  const current = String(column.rule?.value ?? "");
  const choose = (/** @type {string} */ text) => give({ answer: "constant", text });
  if (column.has_list) {
    return searchList({
      label: t("fill.pick.search"),
      search: entrySearch(fill, column),
      current,
      choose,
    });
  }
  const input = h("input", { type: "text", value: current, required: true, autofocus: true });
  return form(() => choose(input.value), field(t("fill.type.constant"), input));
}

/** @type {Pane} */
function patternPane(fill, column, give) {
  const own = column.is_fed && column.field ? `{${column.field}}` : "";
  const value = typeof column.rule?.text === "string" ? column.rule.text : own;
  const input = h("input", { type: "text", value, required: true, autofocus: true });
  input.setSelectionRange(value.length, value.length);
  /** @param {string} name */
  const insert = (name) => {
    const start = input.selectionStart || 0;
    const gap = input.value[start - 1] === "}" ? " " : "";
    input.setRangeText(`${gap}{${name}}`, start, input.selectionEnd || 0, "end");
    input.focus();
  };
  const chips = fill.preview.fields.map(({ name, samples }) =>
    h(
      "button",
      { type: "button", class: "small", title: samples, onclick: () => insert(name) },
      name,
    ),
  );
  return form(
    () => give({ answer: input.value.includes("{") ? "field" : "constant", text: input.value }),
    field(
      t("fill.source.pattern"),
      input,
      t("fill.source.patternHint", { example: "{Brand} {Title}" }),
    ),
    h("div", { class: "row chips" }, chips),
  );
}

/** @param {string} [chosen] */
function unitSelect(chosen = "") {
  const units = new Set(["", chosen, ...UNITS]);
  return h(
    "select",
    {},
    [...units].map((unit) => h("option", { value: unit, selected: unit === chosen }, unit)),
  );
}

/** @type {Pane} */
function adjustPane(_, { rule = {} }, give) {
  const from = unitSelect(rule.from);
  const to = unitSelect(rule.to);
  const inputs = {
    rate: h("input", { type: "text", inputmode: "decimal", value: rule.times }),
    shorten: h("input", { type: "number", min: 1, value: rule.max_length }),
    default: h("input", { type: "text", value: rule.if_empty }),
  };
  /** @type {Record<string, string>} What undoes an adjustment whose box was emptied. */
  const neutral = { rate: "1", shorten: "32767", default: "" };
  const apply = () => {
    /** @type {Answer[]} */
    const answers = Object.entries(inputs)
      .filter(([, input]) => input.value !== input.defaultValue)
      .map(([answer, input]) => ({ answer, text: input.value || neutral[answer] }));
    if (from.value !== (rule.from || "") || to.value !== (rule.to || "")) {
      answers.unshift({
        answer: "unit",
        text: from.value || to.value,
        subject: to.value || from.value,
      });
    }
    give(...answers);
  };
  return form(
    apply,
    h("div", { class: "pair" }, field(t("fill.source.from"), from), field(t("fill.source.to"), to)),
    h(
      "div",
      { class: "pair" },
      field(t("fill.source.rate"), inputs.rate),
      field(t("fill.source.shorten"), inputs.shorten),
    ),
    field(t("fill.source.default"), inputs.default),
  );
}

/**
 * @param {Fill} fill
 * @param {Column} column
 * @param {HTMLElement} opener
 */
export function changeSource(fill, column, opener) {
  const isConstant = column.is_fed && column.rule?.value !== undefined;
  const isPattern = typeof column.rule?.text === "string";
  /** @type {[string, Pane][]} */
  const panes = [
    [t("fill.source.field"), fieldPane],
    [t("fill.source.constant"), constantPane],
    [t("fill.source.pattern"), patternPane],
  ];
  if (column.is_fed && !isConstant) {
    panes.push([t("fill.source.adjust"), adjustPane]);
  }
  const problem = h("p", { class: "notice bad", role: "alert", hidden: true });
  /** @param {Answer[]} answers */
  const give = async (...answers) => {
    try {
      if (answers.length) {
        await fill.answer(...answers.map((answer) => ({ ...answer, column: column.key })));
      }
      popup.close();
      /** @type {HTMLElement | null} */ (document.querySelector(
        `[data-key="source ${column.column}"]`,
      ))?.focus();
    } catch (error) {
      problem.textContent = sentence(/** @type {Error} */ (error).message);
      problem.hidden = false;
    }
  };
  const pane = h("div", { role: "tabpanel", id: newId() });
  /** @param {number} chosen */
  const showPane = (chosen) => {
    tabs.forEach((tab, i) => tab.setAttribute("aria-selected", String(i === chosen)));
    problem.hidden = true;
    setChildren(pane, panes[chosen][1](fill, column, give));
    /** @type {HTMLElement | null} */ (pane.querySelector("input, select"))?.focus();
  };
  const tabs = panes.map(([title], i) =>
    h("button", { role: "tab", "aria-controls": pane.id, onclick: () => showPane(i) }, title),
  );
  const empty = h(
    "button",
    { class: "small way-out", onclick: () => give({ answer: "field", text: "" }) },
    t("fill.source.empty"),
  );
  showPane(isConstant ? 1 : isPattern ? 2 : 0);
  const popup = openPopup(
    opener.getBoundingClientRect(),
    t("fill.source.title", { name: columnName(column) }),
    h("div", { class: "segments", role: "tablist" }, tabs),
    pane,
    problem,
    column.basis !== "none" && h("div", {}, empty),
  );
  popup.classList.add("wide");
}
