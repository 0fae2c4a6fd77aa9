// Choosing from a list that may have 100,000 entries, and the small windows that hold such choices.

import { get } from "../api.js";
import { h, newId, setChildren } from "../dom.js";
import { t } from "../text.js";

/**
 * @typedef {{label: string, value: string, detail?: string}} Option
 * @typedef {(terms: string) => Promise<{options: Option[], note?: string}>} Search
 */

const MARGIN = 8;

/**
 * Opens a modal window at a place on the screen. A click beside it closes it, as Escape does.
 * @param {DOMRect} place Its top left corner goes there, if it fits.
 * @param {string} label
 * @param {import("../dom.js").Child[]} children
 */
export function openPopup(place, label, ...children) {
  const popup = h(
    "dialog",
    { class: "popup", "aria-label": label },
    h("div", { class: "popup-body" }, h("p", { class: "hint one-line" }, label), children),
  );
  const fit = () => {
    popup.style.left = `${Math.max(
      MARGIN,
      Math.min(place.left, innerWidth - popup.offsetWidth - MARGIN),
    )}px`;
    popup.style.top = `${Math.max(
      MARGIN,
      Math.min(place.top, innerHeight - popup.offsetHeight - MARGIN),
    )}px`;
  };
  const growth = new ResizeObserver(fit);
  popup.addEventListener("mousedown", (event) => event.target === popup && popup.close());
  popup.addEventListener("close", () => {
    growth.disconnect();
    popup.remove();
  });
  document.querySelector("main")?.append(popup);
  popup.showModal();
  fit();
  growth.observe(popup);
  return popup;
}

/**
 * A search box above its results, as an ARIA combobox.
 * @param {{label: string, search: Search, choose: (value: string) => unknown, current?: string, terms?: string}} options
 */
export function searchList({ label, search, choose, current, terms = "" }) {
  const list = h("ul", { role: "listbox", id: newId(), class: "options", "aria-label": label });
  const note = h("p", { class: "hint", role: "status" });
  const input = h("input", {
    type: "text",
    role: "combobox",
    placeholder: label,
    value: terms,
    autocomplete: "off",
    autofocus: true,
    "aria-label": label,
    "aria-controls": list.id,
    "aria-expanded": true,
    "aria-autocomplete": "list",
  });
  /** @type {Option[]} */
  let shown = [];
  let active = 0;
  /** @type {string | null} */
  let shownTerms = null;
  /** @type {Promise<void> | null} */
  let searching = null;

  /** @param {number} place */
  const activate = (place) => {
    active = Math.max(0, Math.min(place, shown.length - 1));
    [...list.children].forEach((item, i) =>
      item.setAttribute("aria-selected", String(i === active)),
    );
    input.setAttribute("aria-activedescendant", list.children[active]?.id || "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  };
  /** @param {Option} option */
  const item = ({ label: text, value, detail }) =>
    h(
      "li",
      {
        role: "option",
        id: newId(),
        class: value === current ? "current" : null,
        onclick: () => choose(value),
      },
      h("span", {}, text),
      detail && h("span", { class: "hint" }, detail),
    );
  // One search runs at a time, and the next takes all that was typed meanwhile.
  const catchUp = async () => {
    while (shownTerms !== input.value) {
      const asked = input.value;
      const found = await search(asked.trim());
      shownTerms = asked;
      shown = found.options;
      setChildren(list, shown.map(item));
      note.textContent = shown.length ? found.note || "" : t("fill.pick.none");
      activate(asked ? 0 : shown.findIndex(({ value }) => value === current));
    }
  };
  const refresh = () => {
    searching = searching || catchUp().finally(() => (searching = null));
    return searching;
  };
  input.addEventListener("input", refresh);
  input.addEventListener("keydown", async (event) => {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      activate(active + (event.key === "ArrowDown" ? 1 : -1));
    } else if (event.key === "Enter" && !event.isComposing) {
      event.preventDefault();
      await searching;
      if (shown[active]) {
        choose(shown[active].value);
      }
    }
  });
  refresh();
  return h("div", { class: "search-list" }, input, list, note);
}

/**
 * Searches the template's dropdown list for a cell, or an open question's entries.
 * Entries like `near` come first.
 * @param {import("./state.js").Fill} fill
 * @param {{column: number, row?: number, question?: number, near?: string, suggested?: string[]}} cell
 * @returns {Search}
 */
export function entrySearch(fill, { column, row = 0, question = 0, near = "", suggested = [] }) {
  /** @type {(terms: string) => Promise<{size: number, entries: string[]}>} */
  const ask = (terms) => get(fill.path("entries"), { column, row, question, terms });
  return async (terms) => {
    const { size, entries } = await ask(terms);
    const isCut = entries.length < size;
    const alike = !terms && isCut && near ? (await ask(near)).entries : [];
    const texts = new Set(!terms && isCut ? [...suggested, ...alike, ...entries] : entries);
    const options = [...texts].map((text) => ({ label: text, value: text }));
    if (!size) {
      return terms
        ? { options: [{ label: t("fill.pick.own", { text: terms }), value: terms }] }
        : { options: [{ label: t("fill.pick.empty"), value: "" }], note: t("fill.pick.noList") };
    }
    if (!terms && !question) {
      options.push({ label: t("fill.pick.empty"), value: "" });
    }
    return { options, note: isCut && !terms ? t("fill.pick.more", { count: size }) : "" };
  };
}

/**
 * A button that looks like a dropdown, and opens a searchList.
 * @param {{text: string, label: string, key: string, search: Search, choose: (value: string) => unknown, current?: string}} options
 */
export function pickerButton({ text, label, key, search, choose, current }) {
  const button = h(
    "button",
    {
      class: "chooser",
      "aria-haspopup": "listbox",
      "aria-label": `${label}: ${text}`,
      "data-key": key,
    },
    h("span", {}, text),
  );
  button.addEventListener("click", () => {
    const list = searchList({
      label: t("fill.pick.search"),
      search,
      current,
      choose: (value) => {
        popup.close();
        choose(value);
      },
    });
    const popup = openPopup(button.getBoundingClientRect(), label, list);
  });
  return button;
}
