// The rows as they will be uploaded, as an ARIA grid. Only the cells in sight exist in the page, and
// rows come from xlmason a page at a time.

import { get } from "../api.js";
import { h, setChildren } from "../dom.js";
import { columnName } from "./state.js";
import { t } from "../text.js";

/**
 * @typedef {import("./state.js").Column} Column
 * @typedef {"fault" | "accepted" | "rejected" | "remarked" | "edited" | "model" | "changed"} Mark
 * @typedef {{text: string, marks?: Mark[], is_number?: boolean}} GridCell
 * @typedef {{
 *   row: number, state: "ready" | "faulty" | "waiting" | "rejected", news?: "new" | "changed",
 *   cells: Record<string, GridCell | undefined>,
 * }} GridRow
 * @typedef {{view: string, question: number, search: string}} RowChoice
 */

// These three are in fill.css too.
const ROW_HEIGHT = 32;
const HEAD_HEIGHT = 44;
const NUMBER_WIDTH = 104;

/** That of a digit in a wide font, so that a barcode shows whole. */
const CHARACTER_WIDTH = 9;
const PAGE_ROWS = 100;
const PAGES_KEPT = 30;
const SPARE_ROWS = 10;
/** Columns are built this many pixels ahead, and anew only when scrolling has used those up. */
const SPARE_WIDTH = 400;
const SIGNS = { ready: "✓", faulty: "!", waiting: "…", rejected: "!" };

/** @param {Column} column */
function widthOf(column) {
  const characters = Math.max(
    Math.min(columnName(column).length + 2, 18),
    ...column.samples.map(({ length }) => length),
  );
  return Math.round(
    Math.min(Math.max(characters * CHARACTER_WIDTH + 24, column.faults ? 116 : 84), 260),
  );
}

/** @param {GridCell} [cell] */
function isAtFault(cell) {
  return Boolean(cell?.marks?.some((mark) => ["fault", "rejected", "remarked"].includes(mark)));
}

export class Grid {
  /**
   * @param {import("./state.js").Fill} fill
   * @param {{moved: () => unknown, edit: (typed: string) => unknown, clear: () => unknown}} listeners
   */
  constructor(fill, listeners) {
    this.fill = fill;
    this.listeners = listeners;
    /** @type {Column[]} The first stays in sight. */
    this.columns = [];
    this.total = 0;
    /** Places among the rows and the columns that are shown. */
    this.active = { row: 0, column: 0 };
    /** @type {number[]} Each column's left edge, and then the last one's right. */
    this.edges = [];
    /** @type {Map<number, number>} */
    this.widths = new Map();
    /** @type {RowChoice} */
    this.choice = { view: "all", question: 0, search: "" };
    /** @type {Map<number, GridRow[]>} */
    this.pages = new Map();
    /** @type {Map<number, HTMLElement>} By place. */
    this.built = new Map();
    this.builtFor = -1;
    this.generation = 0;
    this.isLoading = false;
    this.head = h("div", { role: "row", class: "grid-head", "aria-rowindex": 1 });
    this.body = h("div", { role: "rowgroup", class: "grid-body" });

    this.element = h(
      "div",
      { role: "grid", class: "grid", tabindex: 0, "aria-label": t("fill.grid.label") },
      this.head,
      this.body,
    );
    this.element.addEventListener("scroll", () => this.draw(), { passive: true });
    this.element.addEventListener("keydown", (event) => this.press(event));
    this.body.addEventListener("mousedown", (event) => this.point(event));
    this.body.addEventListener("dblclick", () => listeners.edit(""));
    new ResizeObserver(() => this.draw(true)).observe(this.element);
  }

  /** @param {number} place */
  rowAt(place) {
    return this.pages.get(Math.floor(place / PAGE_ROWS))?.[place % PAGE_ROWS];
  }

  get activeElement() {
    return document.getElementById(`cell-${this.active.row}-${this.active.column}`);
  }

  /**
   * The old rows stay until the new ones are there, so that a change does not make the grid blink.
   * @param {Column[]} columns
   * @param {RowChoice} choice
   */
  async show(columns, choice) {
    const generation = ++this.generation;
    const isSame = JSON.stringify(choice) === JSON.stringify(this.choice);
    const [first, last] = isSame ? this.rowsInSight() : [0, 0];
    const wanted = [...new Set([first, last].map((place) => Math.floor(place / PAGE_ROWS)))];
    const pages = await Promise.all(wanted.map((page) => this.fetchPage(page, choice)));
    if (generation !== this.generation) {
      return;
    }
    this.generation += 1;
    this.choice = choice;
    this.pages = new Map(pages.map(({ rows }, i) => [wanted[i], rows]));
    this.total = pages[0].total;
    const kept = columns.findIndex(({ column }) =>
      column === this.columns[this.active.column]?.column,
    );
    this.columns = columns;
    this.measure();
    if (!isSame) {
      this.element.scrollTop = 0;
    }
    this.active = {
      row: isSame ? Math.max(0, Math.min(this.active.row, this.total - 1)) : 0,
      column: Math.max(kept, 0),
    };
    this.draw(true);
    this.listeners.moved();
  }

  /**
   * @param {number} page
   * @param {RowChoice} choice
   * @returns {Promise<{total: number, rows: GridRow[]}>}
   */
  fetchPage(page, choice) {
    return get(this.fill.path("rows"), { ...choice, first: page * PAGE_ROWS, count: PAGE_ROWS });
  }

  /**
   * One page at a time, so that dragging the scroll bar asks only for where it rests.
   * @param {number} page
   */
  async load(page) {
    if (this.isLoading) {
      return;
    }
    const generation = this.generation;
    this.isLoading = true;
    const { rows } = await this.fetchPage(page, this.choice).finally(() =>
      (this.isLoading = false),
    );
    if (generation === this.generation) {
      if (this.pages.size === PAGES_KEPT) {
        this.pages.delete([...this.pages.keys()][0]);
      }
      this.pages.set(page, rows);
    }
    this.draw();
    if (Math.floor(this.active.row / PAGE_ROWS) === page) {
      this.listeners.moved();
    }
  }

  /** A column never narrows, so that an edit does not move its neighbours. */
  measure() {
    this.edges = [NUMBER_WIDTH];
    for (const column of this.columns) {
      const width = Math.max(widthOf(column), this.widths.get(column.column) || 0);
      this.widths.set(column.column, width);
      this.edges.push(this.edges[this.edges.length - 1] + width);
    }
    this.head.style.width = this.body.style.width = `${this.edges[this.columns.length]}px`;
    this.body.style.height = `${this.total * ROW_HEIGHT}px`;
    this.element.setAttribute("aria-rowcount", String(this.total + 1));
    this.element.setAttribute("aria-colcount", String(this.columns.length + 1));
  }

  rowsInSight() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const last = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
    return [first, Math.max(first, Math.min(last, this.total - 1))];
  }

  /**
   * @param {HTMLElement} cell
   * @param {number} place
   */
  position(cell, place) {
    cell.style.insetInlineStart = `${this.edges[place]}px`;
    cell.style.width = `${this.edges[place + 1] - this.edges[place]}px`;
    cell.setAttribute("aria-colindex", String(place + 2));
    cell.classList.toggle("pinned", place === 0);
    return cell;
  }

  /** @param {number} place */
  headCell(place) {
    const column = this.columns[place];
    const cell = h(
      "div",
      { role: "columnheader", title: [columnName(column), column.help].filter(Boolean).join("\n") },
      h("span", { class: "one-line" }, columnName(column)),
      h(
        "span",
        { class: column.faults ? "hint one-line at-fault" : "hint one-line" },
        column.faults
          ? t("fill.grid.faults", { count: column.faults })
          : column.required ? t("fill.required") : "\u00a0",
      ),
    );
    return this.position(cell, place);
  }

  /**
   * @param {GridRow} row
   * @param {number} rowPlace
   * @param {number} place
   */
  buildCell(row, rowPlace, place) {
    /** @type {GridCell} */
    const content = row.cells[this.columns[place].letters] || { text: "" };
    const { text, marks = [], is_number } = content;
    const cell = h(
      "div",
      {
        role: "gridcell",
        id: `cell-${rowPlace}-${place}`,
        class: [...marks.map((mark) => `is-${mark}`), is_number ? "number" : ""].join(" "),
        "aria-invalid": marks.includes("fault") || null,
        "aria-description": marks.map((mark) => t(`fill.mark.${mark}`)).join(" ") || null,
      },
      text,
    );
    return this.position(cell, place);
  }

  /**
   * @param {GridRow} row
   * @param {number} place
   * @param {number[]} columns
   */
  buildRow(row, place, columns) {
    const state = t(`fill.row.${row.state}`);
    const element = h(
      "div",
      { role: "row", class: `grid-row ${row.state}`, "aria-rowindex": place + 2 },
      h(
        "div",
        { role: "rowheader", "aria-colindex": 1, title: state },
        h("span", { class: "row-sign", role: "img", "aria-label": state }, SIGNS[row.state]),
        row.news ? h("span", { class: "badge good" }, t(`fill.row.${row.news}`)) : row.row,
      ),
      columns.map((column) => this.buildCell(row, place, column)),
    );
    element.style.top = `${place * ROW_HEIGHT}px`;
    return element;
  }

  draw(isStale = false) {
    const stretch = Math.floor(Math.abs(this.element.scrollLeft) / SPARE_WIDTH);
    const left = (stretch - 1) * SPARE_WIDTH;
    const right = (stretch + 2) * SPARE_WIDTH + this.element.clientWidth;
    const columns = [...this.columns.keys()].filter((i) =>
      !i || (this.edges[i + 1] > left && this.edges[i] < right),
    );
    const [first, last] = this.rowsInSight();
    const rebuilds = isStale || stretch !== this.builtFor;
    this.builtFor = stretch;
    if (rebuilds) {
      const corner = h(
        "div",
        { role: "columnheader", class: "corner", "aria-colindex": 1 },
        t("fill.grid.row"),
      );
      setChildren(this.head, corner, columns.map((place) => this.headCell(place)));
    }
    for (const [place, element] of this.built) {
      if (rebuilds || place < first || place > last) {
        element.remove();
        this.built.delete(place);
      }
    }
    /** @type {HTMLElement | null} */
    let below = null;
    for (let place = Math.min(last, this.total - 1); place >= first; place -= 1) {
      const row = this.rowAt(place);
      if (row && !this.built.has(place)) {
        this.built.set(place, this.body.insertBefore(this.buildRow(row, place, columns), below));
      }
      below = this.built.get(place) || below;
    }
    // The pages in sight come first, and then those that scrolling will reach next.
    const missing = [first, last, last + PAGE_ROWS / 2, first - PAGE_ROWS / 2]
      .filter((place) => place >= 0 && place < this.total)
      .map((place) => Math.floor(place / PAGE_ROWS))
      .find((page) => !this.pages.has(page));
    if (missing !== undefined) {
      this.load(missing);
    }
    this.markActive();
  }

  markActive() {
    const cell = this.activeElement;
    const before = this.body.querySelector("[aria-selected]");
    if (cell !== before) {
      before?.removeAttribute("aria-selected");
      cell?.setAttribute("aria-selected", "true");
      this.element.setAttribute("aria-activedescendant", cell?.id || "");
    }
  }

  /**
   * @param {number} rowPlace
   * @param {number} columnPlace
   */
  moveTo(rowPlace, columnPlace) {
    const row = Math.max(0, Math.min(rowPlace, this.total - 1));
    const column = Math.max(0, Math.min(columnPlace, this.columns.length - 1));
    this.active = { row, column };
    const view = this.element;
    const lowest = (row + 1) * ROW_HEIGHT + HEAD_HEIGHT - view.clientHeight;
    view.scrollTop = Math.min(Math.max(view.scrollTop, lowest), row * ROW_HEIGHT);
    const furthest = this.edges[column + 1] - view.clientWidth;
    view.scrollLeft = Math.min(
      Math.max(view.scrollLeft, furthest),
      this.edges[column] - this.edges[1],
    );
    this.draw();
    this.listeners.moved();
  }

  /**
   * Goes to the first cell at fault from a place on, among the rows that are loaded.
   * @param {number} rowPlace
   * @param {number} columnPlace
   * @param {boolean} [keepsColumn]
   */
  seekFault(rowPlace, columnPlace, keepsColumn = false) {
    for (let place = rowPlace, row; (row = this.rowAt(place)); place += 1) {
      const { cells } = row;
      const from = place === rowPlace ? columnPlace : 0;
      const isWanted = (/** @type {number} */ i) => (keepsColumn ? i === columnPlace : i >= from);
      const found = this.columns.findIndex(({ letters }, i) =>
        isWanted(i) && isAtFault(cells[letters]),
      );
      if (found >= 0) {
        this.moveTo(place, found);
        return true;
      }
    }
    return false;
  }

  /** @param {MouseEvent} event */
  point(event) {
    const cell = event.target instanceof Element && event.target.closest("[aria-colindex]");
    if (!cell) {
      return;
    }
    const row = Number(cell.parentElement?.getAttribute("aria-rowindex")) - 2;
    const column = Number(cell.getAttribute("aria-colindex")) - 2;
    const isFaulty = ["faulty", "rejected"].includes(this.rowAt(row)?.state || "");
    if (column >= 0 || !isFaulty || !this.seekFault(row, 0)) {
      this.moveTo(row, column);
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { row, column } = this.active;
    const isFar = event.ctrlKey || event.metaKey;
    const screenful = Math.floor((this.element.clientHeight - HEAD_HEIGHT) / ROW_HEIGHT);
    const step = isFar ? Infinity : 1;
    /** @type {Record<string, [number, number] | undefined>} */
    const moves = {
      ArrowUp: [row - step, column],
      ArrowDown: [row + step, column],
      ArrowLeft: [row, column - step],
      ArrowRight: [row, column + step],
      PageUp: [row - screenful, column],
      PageDown: [row + screenful, column],
      Home: [isFar ? 0 : row, 0],
      End: [isFar ? Infinity : row, Infinity],
    };
    const move = moves[event.key];
    if (move) {
      this.moveTo(...move);
    } else if (event.key === "Enter" || event.key === "F2") {
      this.listeners.edit("");
    } else if (event.key === "Delete" || event.key === "Backspace") {
      this.listeners.clear();
    } else if ([...event.key].length === 1 && !isFar) {
      this.listeners.edit(event.key);
    } else {
      return;
    }
    event.preventDefault();
  }
}
