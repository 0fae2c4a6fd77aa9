// The first step: the template and the catalogue. Before any file is there, it lists earlier work.

import { get, post, remove, upload } from "../api.js";
import { acceptDrops, confirmWith, dropZone, field, fileInput } from "../controls.js";
import { h, setChildren } from "../dom.js";
import { headerCard } from "./header.js";
import { keepingFocus, sentence } from "./state.js";
import { t } from "../text.js";
import { LANGUAGE } from "../texts.js";

/**
 * @typedef {import("./state.js").Fill} Fill
 * @typedef {{id: string, template: string, time: number, rows: number}} KeptPlan
 * @typedef {{id: string, template: string | null, catalogue: string[], time: number}} EarlierFill
 * @typedef {{template?: File, catalogue?: File[], urls?: string[], plan?: string, newer?: number}} Given
 * @typedef {(given: Given) => Promise<void>} Give
 */

const WORKBOOK = /\.xl[a-z]{1,2}$/i;

/** @param {number} seconds */
export function dayName(seconds) {
  return new Date(seconds * 1000).toLocaleDateString(LANGUAGE, { dateStyle: "medium" });
}

/**
 * Of two files that are dropped together, a lone workbook is the template.
 * @param {File[]} files
 * @param {"template" | "catalogue"} place
 * @returns {Given}
 */
function sortFiles(files, place) {
  const books = files.filter(({ name }) => WORKBOOK.test(name));
  const lone = files.length > 1 && books.length === 1 ? books[0] : undefined;
  const template = lone || (place === "template" ? files[0] : undefined);
  return { template, catalogue: files.filter((file) => file !== template) };
}

/**
 * @param {string} id
 * @param {Given} given
 */
async function send(id, { template, catalogue = [], urls, plan, newer = 0 }) {
  const path = `/api/fills/${id}`;
  if (plan) {
    await post(`${path}/plan`, { plan });
  }
  if (template) {
    await upload(`${path}/template`, template, { newer });
  }
  for (const [i, file] of catalogue.entries()) {
    await upload(`${path}/catalogue`, file, { adds: Math.min(i, 1) });
  }
  if (urls) {
    await post(`${path}/pages`, { urls });
  }
}

/**
 * @param {"template" | "catalogue"} place
 * @param {Give} give
 */
function emptyPlace(place, give) {
  return dropZone({
    title: t(`fill.${place}.drop`),
    hint: t(`fill.${place}.hint`),
    multiple: true,
    take: (files) => give(sortFiles(files, place)),
  });
}

/**
 * @param {"template" | "catalogue"} place
 * @param {{name: string, facts: string, error: string | null, notes?: string[]}} file
 * @param {Give} give
 */
function filledPlace(place, { name, facts, error, notes = [] }, give) {
  const take = (/** @type {File[]} */ files) => give(sortFiles(files, place));
  const card = h(
    "div",
    { class: `file-card ${error ? "bad" : "good"}` },
    h("span", { class: "file-sign", "aria-hidden": true }, error ? "!" : "✓"),
    h(
      "div",
      { class: "file-facts" },
      h("strong", {}, name),
      h(
        "p",
        { class: error ? null : "soft", role: error ? "alert" : null },
        error ? sentence(error) : facts,
      ),
      notes.length > 0 &&
        h(
          "details",
          { class: "hint" },
          h("summary", {}, t("fill.catalogue.notes")),
          h("ul", {}, notes.map((note) => h("li", {}, sentence(note)))),
        ),
    ),
    h(
      "label",
      { class: "button small" },
      fileInput(place === "catalogue", take),
      t(`fill.${place}.replace`),
    ),
  );
  acceptDrops(card, take);
  return card;
}

/** @param {Give} give */
function urlForm(give) {
  const box = h("textarea", {
    rows: 3,
    placeholder: "https://…",
    spellcheck: "false",
    required: true,
  });
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    return give({ urls: box.value.split(/\s+/).filter(Boolean) });
  };
  return h(
    "details",
    { class: "urls" },
    h("summary", {}, t("fill.urls.offer")),
    h(
      "form",
      { class: "stack", onsubmit: submit },
      field(t("fill.urls.label"), box, t("fill.urls.hint")),
      h("div", {}, h("button", {}, t("fill.urls.read"))),
    ),
  );
}

/**
 * @param {import("../dom.js").Child[]} template
 * @param {import("../dom.js").Child[]} catalogue
 */
function places(template, catalogue) {
  return h(
    "div",
    { class: "file-places" },
    h("section", {}, h("h2", {}, t("fill.template.title")), template),
    h("section", {}, h("h2", {}, t("fill.catalogue.title")), catalogue),
  );
}

/**
 * @param {KeptPlan} plan
 * @param {Give} give
 * @param {(path: string, question: string) => unknown} discard
 */
function planCard({ id, template, time, rows }, give, discard) {
  const take = (/** @type {File[]} */ catalogue) => give({ plan: id, catalogue });
  const card = h(
    "li",
    { class: "earlier kept-plan" },
    h(
      "div",
      { class: "file-facts" },
      h("strong", {}, template),
      h("p", { class: "hint" }, t("fill.plans.last", { day: dayName(time), count: rows })),
    ),
    h("label", { class: "button" }, fileInput(true, take), t("fill.plans.drop")),
    h(
      "button",
      {
        class: "quiet",
        onclick: () => discard(`/api/plans/${id}`, t("fill.plans.forgetSure", { name: template })),
      },
      t("fill.plans.forget"),
    ),
  );
  acceptDrops(card, take);
  return card;
}

/**
 * @param {EarlierFill} earlier
 * @param {(path: string, question: string) => unknown} discard
 */
function earlierCard({ id, template, catalogue, time }, discard) {
  const name = [template, catalogue[0]].filter(Boolean).join(" ← ");
  return h(
    "li",
    { class: "earlier" },
    h("a", { class: "file-facts", href: `#fill/${id}/review` }, name),
    h("span", { class: "hint" }, dayName(time)),
    h(
      "button",
      {
        class: "quiet",
        onclick: () => discard(`/api/fills/${id}`, t("fill.earlier.deleteSure", { name })),
      },
      t("fill.earlier.delete"),
    ),
  );
}

/**
 * @param {string} title
 * @param {string} hint
 * @param {HTMLElement[]} cards
 */
function cardList(title, hint, cards) {
  return (
    cards.length > 0 &&
    h(
      "section",
      { class: "earlier-list" },
      h("h2", {}, title),
      h("p", { class: "soft" }, hint),
      h("ul", {}, cards),
    )
  );
}

/** @param {HTMLElement} slot */
export async function showStart(slot) {
  /** @type {Give} */
  const give = async (given) => {
    slot.classList.add("sending");
    try {
      const { id } = await post("/api/fills");
      await send(id, given);
      location.hash = `#fill/${id}/${given.plan ? "review/changed" : "files"}`;
    } finally {
      slot.classList.remove("sending");
    }
  };
  /** @type {(path: string, question: string) => Promise<void>} */
  const discard = async (path, question) => {
    if (await confirmWith(question, [], t("fill.earlier.delete"))) {
      await remove(path);
      await showStart(slot);
    }
  };
  /** @type {{plans: KeptPlan[], fills: EarlierFill[]}} */
  const { plans, fills } = await get("/api/fills");
  setChildren(
    slot,
    h(
      "div",
      { class: "fill-page" },
      h("header", {}, h("h1", {}, t("fill.title")), h("p", { class: "soft" }, t("fill.lead"))),
      cardList(
        t("fill.plans.title"),
        t("fill.plans.hint"),
        plans.map((plan) => planCard(plan, give, discard)),
      ),
      places([emptyPlace("template", give)], [emptyPlace("catalogue", give), urlForm(give)]),
      cardList(
        t("fill.earlier.title"),
        t("fill.earlier.hint"),
        fills.map((fill) => earlierCard(fill, discard)),
      ),
    ),
  );
}

/**
 * @param {Fill} fill
 * @param {Give} give
 */
function templatePlace({ state }, give) {
  if (!state.template) {
    return emptyPlace("template", give);
  }
  const facts = state.header ? t("fill.template.facts", { count: state.header.columns }) : "";
  return filledPlace(
    "template",
    { name: state.template, facts, error: state.template_error },
    give,
  );
}

/**
 * @param {Fill} fill
 * @param {Give} give
 */
function cataloguePlace({ state }, give) {
  const { catalogue, catalogue_error, preview } = state;
  if (!catalogue.length) {
    return emptyPlace("catalogue", give);
  }
  const name = catalogue.length > 1
    ? t("fill.catalogue.several", { count: catalogue.length })
    : catalogue[0];
  const facts = preview
    ? t("fill.catalogue.facts", { count: preview.records, fields: preview.fields.length })
    : t("fill.catalogue.waits");
  return filledPlace(
    "catalogue",
    { name, facts, error: catalogue_error, notes: preview?.notes },
    give,
  );
}

/**
 * @param {Fill} fill
 * @param {Give} give
 */
function planNotice(fill, give) {
  const afresh = async () => {
    await post(fill.path("plan"));
    await fill.reload();
  };
  const newer = fileInput(false, ([template]) => give({ template, newer: 1 }));
  const time = fill.state.plan_time;
  return (
    time !== null &&
    h(
      "div",
      { class: "notice good row" },
      h("p", {}, t("fill.plans.inUse", { day: dayName(time) })),
      h("label", { class: "button small push" }, newer, t("fill.plans.newer")),
      h("button", { class: "small", onclick: afresh }, t("fill.plans.afresh")),
    )
  );
}

/**
 * A template is mostly empty and asks for something, and a catalogue is neither.
 * @param {import("./state.js").State} state
 */
function looksSwapped({ template, template_error, catalogue, header, preview, plan_time }) {
  if (!template || catalogue.length !== 1 || plan_time) {
    return false;
  }
  if (!header || !preview) {
    return WORKBOOK.test(catalogue[0]) && Boolean(template_error || (header?.occupied || 0) > 1);
  }
  return header.occupied > preview.records && !preview.columns.some(({ required }) => required);
}

/**
 * @param {Fill} fill
 * @param {string} message
 * @param {"swap" | "undo"} remedy
 */
function remedyNotice(fill, message, remedy) {
  const attributes = { class: "small push", "data-key": `remedy ${remedy}`, onclick: () => fill.change(remedy) };
  return h(
    "div",
    { class: "notice warn row" },
    h("p", { role: "status" }, message),
    h("button", attributes, t(`fill.remedy.${remedy}`)),
  );
}

/** @param {Fill} fill */
function mistakeNotice(fill) {
  const { can_go_back, dropped_answers: count, template } = fill.state;
  const loss = count > 0 && t("fill.dropped", { count });
  if (can_go_back) {
    return remedyNotice(fill, loss || t("fill.replaced"), "undo");
  }
  if (looksSwapped(fill.state)) {
    return remedyNotice(fill, t("fill.swapped", { name: template || "" }), "swap");
  }
  return loss && h("p", { class: "notice warn" }, loss);
}

/** @type {import("../fill.js").ShowStep} */
export function showFiles(slot, fill) {
  /** @type {Give} */
  const give = async (given) => {
    await fill.run(() => send(fill.id, given).then(() => get(`/api/fills/${fill.id}`)));
    const { plan_time, preview, is_working, dropped_answers } = fill.state;
    if (plan_time && preview && !is_working && !dropped_answers) {
      location.hash = fill.link("review/changed");
    }
  };
  const page = h("div", { class: "fill-page" });
  const urls = urlForm(give);
  const build = () =>
    setChildren(
      page,
      h("h1", { class: "unseen" }, t("fill.step.files")),
      places([templatePlace(fill, give)], [cataloguePlace(fill, give), urls]),
      planNotice(fill, give),
      mistakeNotice(fill),
      fill.state.header && headerCard(fill, fill.state.header),
    );
  slot.append(page);
  build();
  return () => keepingFocus(page, build);
}
