// The last step: the upload, the to-do workbook, and the marketplace's report on what it refused.

import { upload } from "../api.js";
import { dropZone } from "../controls.js";
import { h, setChildren } from "../dom.js";
import { questionBlock } from "./question.js";
import { columnName, keepingFocus, sentence } from "./state.js";
import { t } from "../text.js";

/** @typedef {import("./state.js").Fill} Fill */

/**
 * @param {Fill} fill
 * @param {File} file
 */
export function sendReport(fill, file) {
  return fill.run(() => upload(fill.path("report"), file));
}

/**
 * @param {Fill} fill
 * @param {"upload" | "todo"} kind
 * @param {string} name
 * @param {number} count
 */
function resultCard(fill, kind, name, count) {
  // Only a download shows that the seller means this upload, so the plan is kept then.
  const keep = () => kind === "upload" && fill.change("keep");
  return h(
    "section",
    { class: `card result ${kind === "upload" ? "good" : "warn"}` },
    h("span", { class: "file-sign", "aria-hidden": true }, kind === "upload" ? "✓" : "!"),
    h(
      "div",
      { class: "file-facts" },
      h("h2", {}, t(`fill.result.${kind}`, { count })),
      h("p", { class: "soft" }, t(`fill.result.${kind}Hint`)),
      h("p", { class: "hint" }, name),
    ),
    h(
      "a",
      {
        class: kind === "upload" ? "button primary" : "button",
        href: fill.path(kind),
        download: name,
        "data-key": kind,
        onclick: keep,
      },
      t(`fill.result.${kind}Get`),
    ),
  );
}

/** @param {Fill} fill */
function mustAnswer({ preview }) {
  return preview.questions.filter(({ blocks_all, kind }) => blocks_all || kind === "proposals");
}

/** @param {Fill} fill */
function firstAnswer(fill) {
  const blocks = mustAnswer(fill).map((question) =>
    h(
      "section",
      { class: "problem" },
      fill.column(question.column) && h("h3", {}, columnName(fill.column(question.column))),
      questionBlock(fill, question),
      question.kind === "proposals" &&
        h("a", { href: fill.link("match") }, t("fill.review.seeMatches")),
    ),
  );
  return [h("h1", {}, t("fill.download.first")), ...blocks];
}

/** @param {Fill} fill */
function backToFaults(fill) {
  return h(
    "div",
    {},
    h("a", { class: "button", href: fill.link("review/faults") }, t("fill.download.back")),
  );
}

/**
 * @param {Fill} fill
 * @param {NonNullable<import("./state.js").State["result"]>} result
 */
function results(fill, { upload: name, todo, rows, held, has_plan }) {
  const takeReport = async (/** @type {File[]} */ [file]) => {
    await sendReport(fill, file);
    location.hash = fill.link("review/rejected");
  };
  return [
    h("h1", {}, t(todo ? "fill.download.partly" : "fill.download.title")),
    fill.preview.counts.rejected > 0 &&
      h(
        "p",
        { class: "notice warn" },
        t("fill.download.rejected", { count: fill.preview.counts.rejected }),
      ),
    fill.preview.counts.accepted > 0 &&
      h(
        "p",
        { class: "notice warn" },
        t("fill.download.accepted", { count: fill.preview.counts.accepted }),
      ),
    resultCard(fill, "upload", name, rows),
    todo && resultCard(fill, "todo", todo, held),
    todo && backToFaults(fill),
    fill.state.is_downloaded &&
      h(
        "div",
        { class: "file-places afterwards" },
        h(
          "section",
          {},
          h("h2", {}, t("fill.report.title")),
          dropZone({ title: t("fill.report.drop"), hint: t("fill.report.hint"), take: takeReport }),
        ),
        h(
          "section",
          {},
          h("h2", {}, t("fill.download.nextTime")),
          h("p", { class: "soft" }, t(has_plan ? "fill.download.kept" : "fill.download.notKept")),
          h("div", {}, h("a", { class: "button", href: "#fill" }, t("fill.another"))),
        ),
      ),
  ];
}

/** @type {import("../fill.js").ShowStep} */
export function showDownload(slot, fill) {
  const page = h("div", { class: "fill-page narrow" });
  let tried = -1;
  let refusal = "";
  const content = () => {
    const { result, revision } = fill.state;
    if (mustAnswer(fill).length) {
      return firstAnswer(fill);
    }
    if (result) {
      return results(fill, result);
    }
    if (!fill.preview.counts.ready) {
      return [
        h("h1", {}, t("fill.download.none")),
        h("p", { class: "soft" }, t("fill.download.noneHint")),
        backToFaults(fill),
      ];
    }
    if (tried !== revision) {
      tried = revision;
      refusal = "";
      fill.change("store").catch((error) => {
        refusal = sentence(error.message);
        update();
      });
    }
    return refusal
      ? [
        h("h1", {}, t("fill.download.refused")),
        h("p", { class: "notice bad", role: "alert" }, refusal),
        backToFaults(fill),
      ]
      : [
        h(
          "p",
          { class: "row loading" },
          h("span", { class: "spinner" }),
          t("fill.download.writing"),
        ),
      ];
  };
  const update = () => keepingFocus(page, () => setChildren(page, content()));
  slot.append(page);
  update();
  return update;
}
