// The next request: its kind, its sentence and its files. Each change is saved as a draft.

import { address, asSentence, post, remove, upload } from "../api.js";
import { acceptDrops, announce, choices, dropZone, field, fileInput } from "../controls.js";
import { h, setChildren } from "../dom.js";
import { t } from "../text.js";

/**
 * @typedef {import("./types.js").Chat} Chat
 * @typedef {import("./types.js").Kind} Kind
 *
 * @typedef {object} Options
 * @property {Chat} chat Its draft is kept current.
 * @property {import("../settings.js").Settings | undefined} settings
 * @property {() => Promise<string>} path
 * @property {AbortSignal} signal Aborts when the composer is taken off the page.
 * @property {() => unknown} onSaved
 * @property {(chat: Chat) => unknown} onStarted
 */

const SAVE_DELAY_MS = 300;
const WORKBOOK_NAME = /\.(xl[st][xm]?|xlsb|ods)$/i;

/** @param {import("../settings.js").Settings | undefined} settings */
function modelNote(settings) {
  if (!settings?.in_use) {
    return h(
      "div",
      { class: "notice warn row" },
      h("p", {}, settings?.problem ? asSentence(settings.problem) : t("chat.needsModel")),
      h("a", { class: "button push", href: "#settings" }, t("chat.setUp")),
    );
  }
  const { model, base_url: url } = settings.in_use;
  const text = url
    ? t("chat.sentTo", { model, host: new URL(url).host })
    : t("chat.staysHere", { model });
  return h("p", { class: "hint" }, text);
}

class Composer {
  /** @param {Options} options */
  constructor(options) {
    this.options = options;
    this.draft = options.chat.draft;
    this.lastBook = options.chat.book;
    this.saveTimer = 0;
    this.isStarting = false;
    /** @type {Promise<unknown>} Requests that change the draft go one after the other. */
    this.pending = Promise.resolve();

    this.text = h("textarea", { rows: this.lastBook ? 2 : 3, required: true }, this.draft.text);
    this.textField = field("", this.text);
    this.files = h("div", { class: "stack files" });
    this.adding = h("p", { class: "row hint", hidden: true });
    this.problem = h("p", { class: "notice bad", role: "alert", hidden: true });
    this.addButton = h("label", { class: "button" }, fileInput(true, (files) => this.add(files)));
    this.addButton.append(t("chat.addFiles"));
    this.button = h("button", { class: "primary push", disabled: !options.settings?.ready });
    this.form = h(
      "form",
      { class: "card stack composer" },
      this.kinds(),
      this.files,
      this.adding,
      this.textField,
      this.problem,
      h("div", { class: "row" }, this.addButton, this.button),
      modelNote(options.settings),
    );
    this.listen();
    this.showDraft();
  }

  kinds() {
    const all = /** @type {const} */ (["make", "edit", "ask"]);
    const offered = this.lastBook
      ? [
          { value: "edit", title: t("chat.editNext") },
          { value: "ask", title: t("chat.askNext") },
        ]
      : all.map((value) => ({ value, title: t(`chat.${value}`), hint: t(`chat.${value}Hint`) }));
    return choices(t("chat.kinds"), offered, this.draft.kind, (kind) => {
      this.draft.kind = /** @type {Kind} */ (kind);
      this.showDraft();
      this.saveSoon();
    });
  }

  listen() {
    const { signal } = this.options;
    this.text.addEventListener("input", () => {
      this.draft.text = this.text.value;
      this.saveSoon();
    });
    this.text.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
        this.button.click();
      }
    });
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.start();
    });
    acceptDrops(this.form, (files) => this.add(files));
    const saveNow = () => this.saveTimer && this.save();
    addEventListener("pagehide", saveNow, { signal });
    signal.addEventListener("abort", saveNow);
  }

  /** Which of the files is the workbook, when the request needs one. */
  book() {
    const { kind, files } = this.draft;
    if (kind === "make" || this.lastBook) {
      return undefined;
    }
    return files.find((name) => WORKBOOK_NAME.test(name));
  }

  /** @param {string} name */
  fileView(name) {
    const label = t("chat.removeFile", { name });
    const onclick = () => this.removeFile(name);
    return h(
      "li",
      { class: "chip" },
      name === this.book() && h("span", { class: "soft" }, t("chat.theBook")),
      h("span", {}, name),
      h("button", { type: "button", class: "quiet small", "aria-label": label, onclick }, "✕"),
    );
  }

  showDraft() {
    const { kind, files } = this.draft;
    const lacksBook = kind !== "make" && !this.lastBook && !this.book();
    const take = (/** @type {File[]} */ given) => this.add(given);
    const chips = files.map((name) => this.fileView(name));
    setChildren(
      this.files,
      lacksBook && dropZone({ title: t("chat.dropBook"), hint: t("chat.dropBookHint"), take }),
      chips.length > 0 && h("ul", { class: "row", "aria-label": t("chat.files") }, chips),
    );
    this.files.hidden = !this.files.hasChildNodes();
    this.textField.firstElementChild?.replaceChildren(t(`chat.${kind}Label`));
    this.text.placeholder = t(`chat.${kind}Example`);
    this.button.textContent = t(`chat.${kind}Button`);
    this.addButton.hidden = kind === "ask" || lacksBook;
    this.problem.hidden = true;
  }

  /**
   * Runs a request after the earlier ones, and shows why if it fails.
   * @param {(path: string) => Promise<unknown>} request
   */
  inTurn(request) {
    this.pending = this.pending
      .then(async () => request(await this.options.path()))
      .catch((error) => {
        this.problem.textContent = error.message;
        this.problem.hidden = false;
      });
    return this.pending;
  }

  saveSoon() {
    clearTimeout(this.saveTimer);
    this.saveTimer = setTimeout(() => this.save(), SAVE_DELAY_MS);
  }

  /** The draft's words, which then count as saved. */
  takeWords() {
    clearTimeout(this.saveTimer);
    this.saveTimer = 0;
    return { kind: this.draft.kind, text: this.draft.text };
  }

  save() {
    const words = this.takeWords();
    return this.inTurn(async (path) => {
      await post(`${path}/draft`, words);
      await this.options.onSaved();
    });
  }

  /** @param {File[]} files */
  add(files) {
    return this.inTurn(async (path) => {
      for (const file of files) {
        const { name } = file;
        setChildren(this.adding, h("span", { class: "spinner" }), t("chat.adding", { name }));
        this.adding.hidden = false;
        const added = upload(`${path}/files`, file).finally(() => (this.adding.hidden = true));
        this.draft.files = (await added).draft.files;
        this.showDraft();
        announce(t("chat.added", { name }));
      }
      this.text.focus();
      await this.options.onSaved();
    });
  }

  /** @param {string} name */
  removeFile(name) {
    return this.inTurn(async (path) => {
      this.draft.files = (await remove(`${path}/files`, { name })).draft.files;
      this.showDraft();
      this.text.focus();
    });
  }

  async start() {
    if (this.isStarting) {
      return;
    }
    this.isStarting = true;
    await this.inTurn(async (path) => {
      const turns = address(`${path}/turns`, { book: this.book() ?? "" });
      await this.options.onStarted(await post(turns, this.takeWords()));
    });
    this.isStarting = false;
  }
}

/** @param {Options} options */
export function composer(options) {
  return new Composer(options).form;
}
