// The third step: the grid, and beside it the chosen cell and all that is left to fix.

import { acceptDrops, announce } from "../controls.js";
import { h, setChildren } from "../dom.js";
import { cellFacts, cellProblems, editCell } from "./cell.js";
import { sendReport } from "./download.js";
import { dayName } from "./files.js";
import { Grid } from "./grid.js";
import { questionBlock } from "./question.js";
import { changeSource } from "./source.js";
import { columnName, keepingFocus, sentence, withoutRepeats } from "./state.js";
import { t } from "../text.js";

/**
 * @typedef {import("./state.js").Fill} Fill
 * @typedef {import("./state.js").Question} Question
 * @typedef {"all" | "faults" | "changed" | "rejected" | "model"} View
 */

/** Of one column's questions. The next ones come up as these are answered. */
const QUESTIONS_SHOWN = 4;

/** @param {Question} question */
function questionKey({ kind, column, typed, reason }) {
  return JSON.stringify([kind, column, kind === "finding" ? reason : typed?.subject]);
}

/**
 * @param {Fill} fill
 * @returns {[View, number][]}
 */
function viewCounts({ state, preview: { counts, is_compared } }) {
  /** @type {[View, number, unknown][]} */
  const views = [
    ["all", counts.rows, true],
    ["faults", counts.faulty, true],
    ["changed", counts.added + counts.changed, is_compared],
    ["rejected", counts.reported, state.report],
    ["model", counts.by_model, counts.by_model],
  ];
  return views.filter(([, , isOffered]) => isOffered).map(([view, count]) => [view, count]);
}

/** @param {Fill} fill */
function weekNotice({ state, preview: { counts, is_compared } }) {
  return (
    is_compared &&
    state.plan_time !== null &&
    h(
      "p",
      { class: "notice good" },
      t("fill.review.since", { ...counts, day: dayName(state.plan_time) }),
    )
  );
}

/** @param {Fill} fill */
function reportNotice(fill) {
  const { total, open, lost, messages, unplaced } = fill.preview.objections;
  return (
    fill.state.report &&
    h(
      "div",
      { class: open || lost ? "notice bad stack" : "notice good stack" },
      h(
        "p",
        {},
        t(
          !total
            ? "fill.report.clean"
            : open ? "fill.report.open" : lost < total ? "fill.report.met" : "fill.report.lost",
          { count: open, name: fill.state.report },
        ),
      ),
      h(
        "ul",
        { class: "messages" },
        Object.entries(messages).map(([message, count]) =>
          h("li", {}, t("fill.report.message", { message, count })),
        ),
      ),
      unplaced.length > 0 &&
        h(
          "details",
          { open: lost === total },
          h("summary", {}, t("fill.report.unplaced", { count: lost })),
          h("ul", {}, unplaced.map(({ key, message }) => h("li", {}, key && `${key}: `, message))),
        ),
      h(
        "div",
        {},
        h(
          "button",
          { class: "small way-out", onclick: () => fill.change("dismiss") },
          t("fill.report.dismiss"),
        ),
      ),
    )
  );
}

/**
 * The open questions by their column's number. Confirming the matches goes by -1.
 * @param {Fill} fill
 */
function questionsByColumn(fill) {
  /** @type {Map<number, Question[]>} */
  const byColumn = new Map();
  for (const question of fill.preview.questions.filter(({ is_optional }) => !is_optional)) {
    const column = question.kind === "proposals" ? -1 : question.column;
    byColumn.set(column, withoutRepeats([...(byColumn.get(column) || []), question]));
  }
  return byColumn;
}

/**
 * One card is unfolded at a time, so that the others show at a glance how much is left.
 * @param {Fill} fill
 * @param {{column: number, question: string}} chosen The card, and the question whose rows show.
 * @param {{unfold: (column: number) => unknown, showRows: (question: Question) => unknown}} actions
 */
function problemCards(fill, chosen, { unfold, showRows }) {
  const byColumn = questionsByColumn(fill);
  const unfolded = byColumn.has(chosen.column) ? chosen.column : [...byColumn.keys()][0];
  /** @param {Question} question */
  const block = (question) => {
    const key = questionKey(question);
    const element = questionBlock(fill, question);
    const attributes = { class: "link", "aria-pressed": key === chosen.question, "data-key": key };
    const show = h(
      "button",
      { ...attributes, onclick: () => showRows(question) },
      t("fill.review.show"),
    );
    if (question.cells && question.cells < fill.preview.counts.rows) {
      element.firstElementChild?.append(" ", show);
    }
    return element;
  };
  const cards = [...byColumn].map(([number, questions]) => {
    const column = fill.column(number);
    const title = column
      ? columnName(column)
      : t(number ? "fill.review.matches" : "fill.review.whole");
    const isUnfolded = number === unfolded;
    const head = h(
      "button",
      { "aria-expanded": isUnfolded, "data-key": `card ${number}`, onclick: () => unfold(number) },
      h("span", { class: "one-line" }, title),
      column?.faults > 0 && h("span", { class: "badge bad" }, column.faults),
    );
    const isInCells =
      questions.some(({ kind, cells }) => cells && kind !== "value") && column?.is_fed;
    /** @type {HTMLElement} */
    const rematch = h(
      "button",
      {
        class: "link",
        "data-key": `source ${number}`,
        onclick: () => changeSource(fill, column, rematch),
      },
      t("fill.review.rematch"),
    );
    const body = () => [
      ...questions.slice(0, QUESTIONS_SHOWN).map(block),
      number < 0 && h("a", { href: fill.link("match") }, t("fill.review.seeMatches")),
      questions.length > QUESTIONS_SHOWN && h("p", { class: "hint" }, t("fill.review.more")),
      column && h("div", {}, rematch),
      isInCells && h("p", { class: "hint" }, t("fill.review.inPlace")),
    ];
    return h("section", { class: "problem" }, h("h3", {}, head), isUnfolded && body());
  });
  const count = fill.preview.columns.filter(({ column, faults }) =>
    faults && !byColumn.has(column),
  ).length;
  return count && cards.length
    ? [...cards, h("p", { class: "hint" }, t("fill.review.waiting", { count }))]
    : cards;
}

/**
 * @param {Fill} fill
 * @param {import("./cell.js").CellFacts} cell
 * @param {import("./grid.js").GridRow} row
 * @param {() => unknown} edit
 */
function cellPanel(fill, cell, row, edit) {
  const column = fill.column(cell.column);
  const remarks = cell.marks.filter((mark) =>
    !["fault", "rejected", "remarked", "changed"].includes(mark),
  );
  return [
    h(
      "div",
      { class: "row" },
      h(
        "h2",
        { class: "one-line" },
        t("fill.cell.title", { name: columnName(column), row: String(cell.row) }),
      ),
      !cell.is_formula &&
        h(
          "button",
          { class: "small push", "data-key": "edit", onclick: edit },
          t("fill.cell.edit"),
        ),
    ),
    h("p", { class: cell.text ? "cell-text" : "cell-text soft" }, cell.text || t("fill.nothing")),
    ...cellProblems(cell),
    ...remarks.map((mark) =>
      h("p", { class: mark === "model" ? "notice model" : "hint" }, t(`fill.mark.${mark}`)),
    ),
    cell.earlier !== null &&
      h(
        "p",
        { class: "notice good" },
        t("fill.cell.earlier", { text: cell.earlier || t("fill.nothing") }),
      ),
    cell.is_formula && h("p", { class: "hint" }, t("fill.cell.formula")),
    row.state === "waiting" && h("p", { class: "notice warn" }, t("fill.row.waiting")),
    column.help && h("p", { class: "hint" }, t("fill.cell.help", { help: column.help })),
  ];
}

/** @type {import("../fill.js").ShowStep} */
export function showReview(slot, fill, option) {
  let view = viewCounts(fill).find(([name]) => name === option)?.[0] || "all";
  let chosenQuestion = "";
  let chosenColumn = NaN;
  const search = h("input", {
    type: "search",
    placeholder: t("fill.review.search"),
    "aria-label": t("fill.review.search"),
  });
  const allColumns = h("input", { type: "checkbox" });
  const tally = h("div", { class: "tally" });
  const views = h("div", {
    class: "segments",
    role: "group",
    "aria-label": t("fill.review.views"),
  });
  const nothing = h("p", { class: "grid-nothing soft", hidden: true });
  const inspector = h("section", { class: "inspector" });
  const problems = h("div", { class: "problem-list" });

  const activeCell = () => {
    const row = grid.rowAt(grid.active.row);
    return row && cellFacts(fill, row.row, grid.columns[grid.active.column].column);
  };
  let inspected = 0;
  const inspect = async () => {
    const turn = ++inspected;
    const row = grid.rowAt(grid.active.row);
    const cell = await activeCell();
    if (turn !== inspected) {
      return;
    }
    const panel = cell && row ? cellPanel(fill, cell, row, () => edit("")) : [];
    keepingFocus(inspector, () => setChildren(inspector, panel));
    const messages = cell ? [...cell.faults, ...cell.objections] : [];
    if (cell && messages.length && document.activeElement === grid.element) {
      announce(messages.map(sentence).join(" "));
      chosenColumn = cell.column;
      showProblems();
    }
  };
  /** @type {string[] | null} The keys that were pressed while the cell's facts are on their way. */
  let keys = null;
  /** @param {string} key A character, or "" for Enter. */
  const edit = async (key) => {
    if (keys) {
      keys.push(key);
      return;
    }
    const pressed = (keys = [key]);
    grid.moveTo(grid.active.row, grid.active.column);
    const cell = await Promise.resolve(activeCell()).finally(() => (keys = null));
    if (!cell || cell.is_formula || !grid.activeElement) {
      return;
    }
    const typed = pressed.join("").trimStart();
    if (typed && pressed[pressed.length - 1] === "" && !cell.has_list) {
      await fill.change("cells", { row: cell.row, column: cell.column, text: typed });
    } else {
      editCell(fill, cell, grid.activeElement.getBoundingClientRect(), typed);
    }
  };
  const clear = async () => {
    const cell = await activeCell();
    if (cell?.text && !cell.is_formula) {
      await fill.change("cells", { row: cell.row, column: cell.column, text: "" });
    }
  };
  const grid = new Grid(fill, { moved: inspect, edit, clear });

  const showRows = async () => {
    const { columns, key_column, questions } = fill.preview;
    const shown = columns.filter(
      ({ label, is_fed, is_marked, required, samples }) =>
        is_fed || is_marked || required || samples.length || (label && allColumns.checked),
    );
    shown.sort((a, b) => Number(b.column === key_column) - Number(a.column === key_column));
    const question = questions.findIndex((each) =>
      each.cells && questionKey(each) === chosenQuestion,
    ) + 1;
    await grid.show(shown, { view, question, search: search.value.trim() });
    nothing.hidden = grid.total > 0;
    nothing.textContent = t(
      search.value || !fill.preview.counts.rows ? "fill.review.noRows" : `fill.review.none.${view}`,
    );
  };
  /**
   * @param {View} wanted
   * @param {Question} [question]
   */
  const choose = async (wanted, question) => {
    view = wanted;
    chosenQuestion = question ? questionKey(question) : "";
    history.replaceState(null, "", fill.link(`review/${view}`));
    await update();
    if (question) {
      grid.moveTo(0, grid.columns.findIndex(({ column }) => column === question.column));
    } else if (view === "faults" || view === "rejected") {
      grid.seekFault(0, 0);
    }
  };
  const nextFault = async () => {
    if (!grid.seekFault(grid.active.row, grid.active.column + 1)) {
      await choose(fill.preview.counts.faulty ? "faults" : "rejected");
    }
    grid.element.focus();
  };
  const next = h("button", { class: "small push", onclick: nextFault }, t("fill.review.next"));
  const heading = h("h2");

  /** @param {number} number */
  const unfold = (number) => {
    chosenColumn = number;
    showProblems();
    const question = fill.preview.questions.find(({ column, cells }) => column === number && cells);
    const place = grid.columns.findIndex(({ column }) => column === number);
    if (place >= 0 && !grid.seekFault(0, place, true) && question) {
      choose("all", question);
    }
  };
  const showProblems = () => {
    const { counts } = fill.preview;
    /** @param {Question} question */
    const toggleRows = (question) =>
      choose("all", questionKey(question) === chosenQuestion ? undefined : question);
    const cards = problemCards(
      fill,
      { column: chosenColumn, question: chosenQuestion },
      { unfold, showRows: toggleRows },
    );
    const isDone = !cards.length && !counts.rejected;
    heading.textContent = t(isDone ? "fill.review.done" : "fill.review.toFix");
    next.hidden = !counts.faulty && !counts.rejected;
    const done = isDone && h("p", { class: "soft" }, t("fill.review.doneHint"));
    const hadFocus = problems.contains(document.activeElement);
    keepingFocus(problems, () =>
      setChildren(problems, weekNotice(fill), reportNotice(fill), cards, done),
    );
    problems.querySelector(
      "[aria-expanded=true]",
    )?.scrollIntoView({ block: "nearest" });
    if (hadFocus && document.activeElement === document.body) {
      grid.element.focus();
    }
  };
  const update = () => {
    const { counts, questions } = fill.preview;
    view = viewCounts(fill).some(([name]) => name === view) ? view : "all";
    chosenQuestion = questions.some((each) => questionKey(each) === chosenQuestion)
      ? chosenQuestion
      : "";
    setChildren(
      tally,
      h("span", { class: "good" }, t("fill.review.ready", { count: counts.ready })),
      h(
        "span",
        { class: counts.held ? "bad" : "soft" },
        t("fill.review.held", { count: counts.held }),
      ),
      counts.rejected > 0 &&
        h("span", { class: "bad" }, t("fill.review.rejected", { count: counts.rejected })),
    );
    const buttons = viewCounts(fill).map(([name, count]) =>
      h(
        "button",
        {
          "aria-pressed": name === view && !chosenQuestion,
          "data-key": name,
          onclick: () => choose(name),
        },
        t(`fill.view.${name}`, { count }),
      ),
    );
    keepingFocus(views, () => setChildren(views, buttons));
    showProblems();
    return showRows();
  };
  search.addEventListener("input", showRows);
  allColumns.addEventListener("change", showRows);

  const page = h(
    "div",
    { class: "review" },
    h("h1", { class: "unseen" }, t("fill.step.review")),
    h(
      "div",
      { class: "row review-tools" },
      tally,
      views,
      h("label", { class: "row push" }, allColumns, t("fill.review.allColumns")),
      search,
    ),
    h("div", { class: "grid-frame" }, grid.element, nothing),
    h(
      "aside",
      {},
      h("section", { class: "to-fix" }, h("div", { class: "row" }, heading, next), problems),
      inspector,
    ),
  );
  if (fill.state.is_downloaded) {
    acceptDrops(page, ([file]) => sendReport(fill, file).then(() => choose("rejected")));
  }
  slot.append(page);
  update().then(() => grid.seekFault(0, 0));
  return update;
}
