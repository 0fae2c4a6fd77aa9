// Sets a model up, and tests it. The server never sends a key back.

import { asSentence, cancelTask, followTask, get, post, remove } from "./api.js";
import { announce, choices, field } from "./controls.js";
import { h, setChildren } from "./dom.js";
import { t } from "./text.js";

/**
 * @typedef {object} Settings
 * @property {boolean} ready
 * @property {string} [problem]
 * @property {string} [overruled_by]
 * @property {{provider: string, model: string, base_url?: string}} [in_use]
 * @property {{provider: string, model: string, base_url: string, has_key: boolean}} [saved]
 * @property {Record<string, {model: string | null, base_url: string | null}>} providers
 */

/** "other" is the provider openai at another address. */
const SERVICES = /** @type {const} */ (["openai", "anthropic", "other", "ollama", "local"]);
/** @typedef {typeof SERVICES[number]} Service */

const TONES = { ok: "good", note: "warn", fault: "bad" };

/** @param {Settings["saved"]} saved */
function serviceOf(saved) {
  const isOther = saved?.provider === "openai" && saved.base_url;
  return /** @type {Service} */ (isOther ? "other" : saved?.provider ?? "openai");
}

/**
 * The fields that a service needs, and a way to read them.
 * @param {Settings} settings
 * @param {Service} service
 */
function serviceFields(settings, service) {
  const provider = service === "other" ? "openai" : service;
  const usual =
    service === "other" ? { model: null, base_url: null } : settings.providers[provider];
  const saved = serviceOf(settings.saved) === service ? settings.saved : undefined;
  const isLocal = service === "local";
  const hasAddress = service === "other" || service === "ollama" || Boolean(saved?.base_url);
  const plain = { autocomplete: "off", spellcheck: "false" };
  const model = h("input", { ...plain, value: saved?.model, required: !isLocal && !usual.model });
  const url = h("input", { ...plain, value: saved?.base_url, required: service === "other" });
  const key = h("input", { ...plain, type: "password" });

  const keyHelp = () => {
    if (saved?.has_key) {
      return t(url.value.trim() === saved.base_url ? "settings.keyKept" : "settings.keyDropped");
    }
    return t(hasAddress ? "settings.keyOptional" : "settings.keyNew");
  };
  const keyField = field(t("settings.key"), key, keyHelp());
  url.addEventListener("input", () => keyField.lastElementChild?.replaceChildren(keyHelp()));
  const modelHelp = usual.model
    ? t("settings.modelDefault", { model: usual.model })
    : t(isLocal ? "settings.modelFile" : "settings.modelName");
  const urlHelp = usual.base_url
    ? t("settings.addressDefault", { address: usual.base_url })
    : t("settings.addressOther");
  return {
    fields: [
      hasAddress && field(t("settings.address"), url, urlHelp),
      !isLocal && keyField,
      field(t("settings.model"), model, modelHelp),
    ],
    read: () => ({ provider, model: model.value, base_url: url.value, key: key.value }),
  };
}

class SettingsView {
  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.signal = signal;
    this.status = h("div", { class: "card stack", tabindex: -1 });
    this.checks = h("div", { class: "stack", hidden: true });
    this.form = h("div");
    this.testing = new AbortController();
    signal.addEventListener("abort", () => this.testing.abort());
  }

  async test() {
    this.testing.abort();
    this.testing = new AbortController();
    const list = h("ul", { class: "checks" });
    const verdict = h(
      "div",
      { class: "row" },
      h("span", { class: "spinner" }),
      t("settings.testing"),
      h("button", { class: "push", onclick: () => cancelTask("settings") }, t("control.cancel")),
    );
    await post("/api/settings/test");
    setChildren(this.checks, list, verdict);
    this.checks.hidden = false;
    let works = true;
    /** @param {import("./api.js").TaskEvent} event */
    const take = ({ event, status, message }) => {
      if (event === "check") {
        const health = /** @type {keyof typeof TONES} */ (status);
        const badge = h("span", { class: `badge ${TONES[health]}` }, t(`settings.${health}`));
        list.append(h("li", {}, badge, h("span", { class: "prose" }, asSentence(message))));
        works = works && health !== "fault";
      }
    };
    const end = await followTask("settings", take, this.testing.signal);
    const outcome = works && !end.error ? "settings.works" : "settings.fails";
    const text = t(end.cancelled ? "settings.cancelled" : outcome);
    setChildren(verdict, h("strong", {}, text));
    announce(text);
  }

  /** @param {Settings} settings */
  formFor(settings) {
    const fields = h("div", { class: "stack" });
    const problem = h("p", { class: "notice bad", role: "alert", hidden: true });
    let service = serviceFields(settings, serviceOf(settings.saved));
    setChildren(fields, service.fields);
    const choose = (/** @type {string} */ value) => {
      service = serviceFields(settings, /** @type {Service} */ (value));
      setChildren(fields, service.fields);
      problem.hidden = true;
    };
    const onsubmit = async (/** @type {Event} */ event) => {
      event.preventDefault();
      try {
        this.render(await post("/api/settings", service.read()));
      } catch (error) {
        problem.textContent = /** @type {Error} */ (error).message;
        problem.hidden = false;
        return;
      }
      this.status.focus();
      await this.test();
    };
    const offered = SERVICES.map((value) => ({
      value,
      title: t(`settings.${value}`),
      hint: t(`settings.${value}Hint`),
    }));
    return h(
      "form",
      { class: "card stack", onsubmit },
      h("h2", {}, t("settings.provider")),
      choices(t("settings.provider"), offered, serviceOf(settings.saved), choose),
      fields,
      problem,
      h("div", { class: "row end" }, h("button", { class: "primary" }, t("settings.save"))),
    );
  }

  async forget() {
    this.render(await remove("/api/settings"));
    this.status.focus();
    announce(t("settings.forgotten"));
  }

  /** @param {Settings} settings */
  render(settings) {
    const { in_use: inUse, problem, overruled_by: name } = settings;
    const state = inUse
      ? t("settings.inUse", { model: inUse.model, place: inUse.base_url ?? t("settings.here") })
      : asSentence(problem ?? t("settings.none"));
    this.testing.abort();
    this.checks.hidden = true;
    setChildren(
      this.status,
      h(
        "div",
        { class: "row" },
        h("p", { class: "prose model-state" }, state),
        settings.saved &&
          h("button", { class: "quiet", onclick: () => this.forget() }, t("settings.forget")),
        inUse && h("button", { onclick: () => this.test() }, t("settings.test")),
      ),
      this.checks,
    );
    setChildren(
      this.form,
      name
        ? h("p", { class: "notice" }, t("settings.overruled", { name }))
        : this.formFor(settings),
    );
  }
}

/**
 * @param {HTMLElement} slot
 * @param {string[]} _path
 * @param {AbortSignal} signal
 */
export async function show(slot, _path, signal) {
  const view = new SettingsView(signal);
  view.render(await get("/api/settings", {}, signal));
  const lead = h("p", { class: "soft" }, t("settings.lead"));
  const header = h("header", {}, h("h1", {}, t("settings.title")), lead);
  slot.append(h("div", { class: "column stack" }, header, view.status, view.form));
}
