// Filling a template: the four steps, and the bar that leads through them.

import { cancelTask, followTask, post } from "./api.js";
import { announce, showProblem } from "./controls.js";
import { h, setChildren } from "./dom.js";
import { showDownload } from "./fill/download.js";
import { showFiles, showStart } from "./fill/files.js";
import { showMatches } from "./fill/match.js";
import { showReview } from "./fill/review.js";
import { Fill, keepingFocus, sentence } from "./fill/state.js";
import { t } from "./text.js";

/**
 * A step builds itself in an element, and returns what brings it up to date after a change.
 * @typedef {(slot: HTMLElement, fill: Fill, option: string, signal: AbortSignal) => () => void} ShowStep
 * @type {{name: string, title: string, next?: string, show: ShowStep}[]}
 */
const STEPS = [
  { name: "files", title: t("fill.step.files"), next: t("fill.next.match"), show: showFiles },
  { name: "match", title: t("fill.step.match"), next: t("fill.next.review"), show: showMatches },
  { name: "review", title: t("fill.step.review"), next: t("fill.next.download"), show: showReview },
  { name: "download", title: t("fill.step.download"), show: showDownload },
];

/**
 * @param {Fill | null} fill
 * @param {number} current
 */
function stepList(fill, current) {
  const items = STEPS.map((step, i) =>
    h(
      "li",
      { class: i < current ? "passed" : null },
      h(
        "a",
        {
          href: fill && (fill.state.preview || !i) ? fill.link(step.name) : null,
          "aria-current": i === current ? "step" : null,
          "data-key": step.name,
        },
        h("span", { class: "step-number" }, i + 1),
        step.title,
      ),
    ),
  );
  return h("nav", { "aria-label": t("fill.steps") }, h("ol", { class: "steps" }, items));
}

/** @param {Fill} fill */
function undoButtons(fill) {
  /** @type {(name: "undo" | "redo", can: boolean) => HTMLElement} */
  const button = (name, can) =>
    h(
      "button",
      { class: "quiet", disabled: !can, "data-key": name, onclick: () => fill.change(name) },
      t(`fill.${name}`),
    );
  const { can_undo, can_redo } = fill.state;
  return can_undo || can_redo ? [button("undo", can_undo), button("redo", can_redo)] : [];
}

/**
 * @param {Fill} fill
 * @param {KeyboardEvent} event
 */
function undoByKey(fill, event) {
  const isTyping =
    event.target instanceof Element && event.target.closest("input, textarea, dialog");
  const key = event.key.toLowerCase();
  if (isTyping || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) {
    return;
  }
  event.preventDefault();
  const name = key === "y" || event.shiftKey ? "redo" : "undo";
  if (fill.state[`can_${name}`]) {
    fill.change(name);
  }
}

/**
 * Covers the page while the model or a download of pages runs, which can be cancelled.
 * @param {HTMLElement} slot
 * @param {Fill} fill
 * @param {AbortSignal} signal
 */
async function followWork(slot, fill, signal) {
  const doing = h("p", { class: "soft work-line", role: "status" });
  const cancel = h("button", { onclick: () => cancelTask(fill.id) }, t("control.cancel"));
  const title = h("h2", { class: "row" }, h("span", { class: "spinner" }), t("fill.working"));
  const dialog = h(
    "dialog",
    { class: "work", "aria-label": t("fill.working"), oncancel: () => cancelTask(fill.id) },
    h("div", { class: "stack" }, title, doing, h("div", {}, cancel)),
  );
  slot.append(dialog);
  dialog.showModal();
  try {
    const end = await followTask(
      fill.id,
      (event) => {
        const line = event.event === "deciding"
          ? t("fill.model.deciding", event)
          : event.message || event.activity;
        doing.textContent = line ? sentence(line) : doing.textContent;
      },
      signal,
    );
    await fill.reload();
    if (end.error && !end.cancelled) {
      showProblem(sentence(end.error));
    }
    return end.result;
  } finally {
    dialog.close();
    dialog.remove();
  }
}

/** @param {Fill} fill */
function modelButton(fill) {
  const isOpen = fill.state.preview?.questions.some((question) => question.kind !== "proposals");
  const start = () => fill.run(() => post(fill.path("model")));
  return (
    fill.state.has_model &&
    isOpen &&
    h(
      "button",
      { class: "model-button", title: t("fill.model.hint"), "data-key": "model", onclick: start },
      t("fill.model.settle"),
    )
  );
}

/**
 * @param {Fill} fill
 * @param {number} current
 */
function nextButton(fill, current) {
  const { next, name } = STEPS[current];
  const goOn = async () => {
    if (name === "match" && fill.preview.questions.some(({ kind }) => kind === "proposals")) {
      await fill.answer({ answer: "confirm" });
    }
    location.hash = fill.link(STEPS[current + 1].name);
  };
  const attributes = { class: "primary", disabled: !fill.state.preview, "data-key": "next" };
  return next && h("button", { ...attributes, onclick: goOn }, next);
}

/**
 * @param {HTMLElement} slot
 * @param {string[]} path
 * @param {AbortSignal} signal
 */
export async function show(slot, [id, stepName, option = ""], signal) {
  const bar = h("div", { class: "fill-bar" }, stepList(null, 0));
  const body = h("div", { class: "fill-body" });
  slot.append(bar, body);
  if (!id) {
    await showStart(body);
    return;
  }
  const named = Math.max(
    STEPS.findIndex(({ name }) => name === stepName),
    0,
  );
  setChildren(bar, stepList(null, named));
  setChildren(
    body,
    h("p", { class: "row loading" }, h("span", { class: "spinner" }), t("fill.reading")),
  );
  const fill = await Fill.open(id).catch((error) => {
    const again = h("a", { class: "button", href: "#fill" }, t("fill.another"));
    setChildren(
      body,
      h("div", { class: "column stack" }, h("p", {}, error.message), h("div", {}, again)),
    );
  });
  if (!fill || signal.aborted) {
    return;
  }
  if (fill.state.is_working) {
    await followWork(slot, fill, signal);
  }
  if (named && !fill.state.preview) {
    location.replace(fill.link("files"));
    return;
  }

  const spinner = h("span", { class: "spinner checking", hidden: true });
  const told = h("p", { class: "notice model told", hidden: true });
  const showBar = () =>
    setChildren(
      bar,
      stepList(fill, named),
      h(
        "div",
        { class: "row push" },
        spinner,
        // There they would come to lie under the pointer that has just clicked "Next".
        stepName !== "download" && undoButtons(fill),
        (stepName === "match" || stepName === "review") && modelButton(fill),
        nextButton(fill, named),
      ),
    );
  let isFollowing = false;
  const follow = async () => {
    if (isFollowing) {
      return;
    }
    isFollowing = true;
    const result = await followWork(slot, fill, signal).finally(() => (isFollowing = false));
    if (result && "settled" in result) {
      told.textContent = t(
        result.settled ? "fill.model.done" : "fill.model.none",
        { count: result.settled },
      );
      told.hidden = false;
      announce(told.textContent);
    }
  };
  setChildren(body);
  bar.after(told);
  showBar();
  const update = STEPS[named].show(body, fill, option, signal);
  fill.addEventListener("change", () => {
    if (signal.aborted) {
      return;
    }
    if (named && !fill.state.preview) {
      location.replace(fill.link("files"));
      return;
    }
    if (fill.state.is_working) {
      follow();
      return;
    }
    told.hidden = true;
    keepingFocus(bar, showBar);
    update();
  });
  fill.addEventListener("busy", () => {
    spinner.hidden = !fill.waiting;
    body.setAttribute("aria-busy", String(fill.waiting > 0));
  });
  slot.addEventListener("refresh", () => fill.reload());
  addEventListener("keydown", (event) => undoByKey(fill, event), { signal });
}
