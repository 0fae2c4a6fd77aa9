// A job while it runs: its steps, the model's questions, and cancelling.

import { asSentence, cancelTask, followTask, post } from "../api.js";
import { announce, field, showProblem } from "../controls.js";
import { h, setChildren } from "../dom.js";
import { t } from "../text.js";

/** @type {Record<string, import("../text.js").TextKey>} */
const TOOL_TEXTS = {
  read_source: "chat.tool.look",
  inspect_workbook: "chat.tool.look",
  build_workbook: "chat.tool.build",
  edit_workbook: "chat.tool.edit",
  calculate: "chat.tool.calculate",
  check_workbook: "chat.tool.check",
  diff_workbooks: "chat.tool.check",
  render_workbook: "chat.tool.picture",
  store_workbook: "chat.tool.store",
  help: "chat.tool.help",
  ask_user: "chat.tool.ask",
};

/** @param {string} tool */
function toolText(tool) {
  return t(Object.keys(TOOL_TEXTS).includes(tool) ? TOOL_TEXTS[tool] : "chat.tool.script");
}

/**
 * What is going on after an event, if that tells.
 * @param {import("../api.js").TaskEvent} event
 */
function activityAfter(event) {
  switch (event.event) {
    case "turn":
      return t("chat.step.turn");
    case "reasoning":
      return t("chat.step.reasoning");
    case "text":
    case "arguments":
      return t("chat.step.writing");
    case "call":
      return toolText(event.tool);
    case "retry":
      return t("chat.step.retry", { message: asSentence(event.message) });
    case "download":
      return t("chat.step.download", { percent: Math.floor((100 * event.bytes) / event.total) });
    default:
      return undefined;
  }
}

/**
 * @param {string} id
 * @param {string} question
 */
function questionForm(id, question) {
  const input = h("input", { required: true, autocomplete: "off" });
  const send = (/** @type {object} */ body) => post(`/api/tasks/${id}/answer`, body);
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    return send({ text: input.value });
  };
  return h(
    "form",
    { class: "notice model stack", "aria-label": t("chat.question"), onsubmit },
    field(question, input),
    h(
      "div",
      { class: "row" },
      h("button", { class: "primary" }, t("chat.answer")),
      h("button", { type: "button", onclick: () => send({}) }, t("chat.skip")),
    ),
  );
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {() => unknown} onEnd
 */
export function liveProgress(id, signal, onEnd) {
  const steps = h("ol", { class: "job-steps" });
  const question = h("div", { hidden: true });
  const activity = h("span", {}, t("chat.step.begin"));
  const cancel = () => {
    activity.textContent = t("chat.step.cancelling");
    return cancelTask(id);
  };
  const now = h(
    "div",
    { class: "row" },
    h("span", { class: "spinner" }),
    activity,
    h("button", { class: "push", onclick: cancel }, t("control.cancel")),
  );

  /** @param {import("../api.js").TaskEvent} event */
  function take(event) {
    activity.textContent = activityAfter(event) ?? activity.textContent;
    if (event.event === "call") {
      announce(toolText(event.tool));
    } else if (event.event === "result") {
      const remark = !event.ok && h("span", { class: "badge warn" }, t("chat.step.again"));
      steps.append(h("li", { class: event.ok ? "done" : "again" }, toolText(event.tool), remark));
    } else if (event.event === "notice") {
      steps.append(h("li", {}, asSentence(event.message)));
    } else if (event.event === "question") {
      setChildren(question, questionForm(id, event.text));
      question.hidden = false;
      question.querySelector("input")?.focus();
    } else if (event.event === "answer") {
      question.closest("article")?.focus();
      question.hidden = true;
    }
  }

  followTask(id, take, signal).then((end) => {
    if (end.error) {
      showProblem(asSentence(end.error));
    }
    return onEnd();
  });
  return h("div", { class: "card stack" }, steps, question, now);
}
