// Controls that several views use. Their looks are in base.css.

import { h, newId, setChildren } from "./dom.js";
import { t } from "./text.js";

const spoken = h("div", { class: "unseen", role: "status" });
const problems = h("div", { class: "problems", role: "alert" });

/** The shell puts these on the page. */
export const liveRegions = [spoken, problems];

/**
 * Tells a screen reader of a change that does not move the focus.
 * @param {string} text
 */
export function announce(text) {
  spoken.textContent = text;
}

export function clearProblem() {
  setChildren(problems);
}

/**
 * Shows a failure that has no better place, until it is dismissed.
 * @param {string} text
 */
export function showProblem(text) {
  const dismiss = h("button", { class: "quiet", onclick: clearProblem }, t("shell.dismiss"));
  setChildren(problems, h("div", { class: "notice bad" }, h("p", {}, text), dismiss));
}

/**
 * A control with its label above, and any help below.
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [help]
 */
export function field(label, control, help) {
  control.id = control.id || newId();
  const hint = help ? h("p", { class: "hint", id: newId() }, help) : null;
  if (hint) {
    control.setAttribute("aria-describedby", hint.id);
  }
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, hint);
}

/**
 * A group of radio buttons, as cards.
 * @param {string} legend Only for screen readers.
 * @param {{value: string, title: string, hint?: string}[]} options
 * @param {string} chosen
 * @param {(value: string) => unknown} choose
 */
export function choices(legend, options, chosen, choose) {
  const name = newId();
  const cards = options.map(({ value, title, hint }) =>
    h(
      "label",
      { class: "radio-card" },
      h("input", { type: "radio", name, checked: value === chosen, onchange: () => choose(value) }),
      h("strong", {}, title),
      hint && h("span", { class: "hint" }, hint),
    ),
  );
  const caption = h("legend", { class: "unseen" }, legend);
  return h("fieldset", {}, caption, h("div", { class: "radio-cards" }, cards));
}

/**
 * Lets files be dropped on an element, which has the class "dragged-over" meanwhile.
 * @param {HTMLElement} element
 * @param {(files: File[]) => unknown} take
 */
export function acceptDrops(element, take) {
  element.addEventListener("dragover", () => element.classList.add("dragged-over"));
  element.addEventListener("dragleave", () => element.classList.remove("dragged-over"));
  element.addEventListener("drop", (event) => {
    element.classList.remove("dragged-over");
    // One within this may have taken them.
    if (event.dataTransfer?.files.length && !event.defaultPrevented) {
      event.preventDefault();
      take([...event.dataTransfer.files]);
    }
  });
}

/**
 * A file input that only the keyboard and screen readers meet. Put it in a label.
 * @param {boolean} multiple
 * @param {(files: File[]) => unknown} take
 */
export function fileInput(multiple, take) {
  const input = h("input", { type: "file", class: "unseen", multiple });
  input.addEventListener("change", () => {
    const files = [...(input.files || [])];
    input.value = "";
    if (files.length) {
      take(files);
    }
  });
  return input;
}

/**
 * A place to drop files on, or to click for choosing them.
 * @param {{title: string, hint: string, multiple?: boolean,
 *   take: (files: File[]) => unknown}} options
 */
export function dropZone({ title, hint, multiple = false, take }) {
  const zone = h(
    "label",
    { class: "drop-zone" },
    fileInput(multiple, take),
    h("strong", {}, title),
    h("span", { class: "hint" }, hint),
  );
  acceptDrops(zone, take);
  return zone;
}

/**
 * Shows a dialog until it is closed, and tells whether that was by its main button.
 * @param {string} title
 * @param {import("./dom.js").Child[]} content
 * @param {string} action What the main button says.
 * @returns {Promise<boolean>}
 */
export function confirmWith(title, content, action) {
  const heading = h("h2", { id: newId() }, title);
  const dialog = h("dialog", { "aria-labelledby": heading.id });
  const buttons = h(
    "div",
    { class: "row end" },
    h("button", { type: "button", onclick: () => dialog.close() }, t("control.cancel")),
    h("button", { class: "primary", value: "yes" }, action),
  );
  dialog.append(h("form", { class: "stack", method: "dialog" }, heading, content, buttons));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

/**
 * Gives "" when the user declines.
 * @param {string} name
 * @param {boolean} isAgain
 */
export async function askForPassword(name, isAgain) {
  const input = h("input", { type: "password", autocomplete: "off", required: true });
  const content = [
    isAgain && h("p", { class: "notice bad", role: "alert" }, t("control.wrongPassword")),
    field(t("control.password"), input, t("control.passwordHint")),
  ];
  const title = t("control.encrypted", { name });
  return (await confirmWith(title, content, t("control.open"))) ? input.value : "";
}
