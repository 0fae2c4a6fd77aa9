// One fill as xlmason describes it, and the requests that change it. Every answer is the new state.

import { ApiError, asSentence, get, post } from "../api.js";
import { announce, clearProblem } from "../controls.js";
import { t } from "../text.js";

/**
 * @typedef {{answer: string, column?: string, subject?: string, text?: string}} Answer
 * @typedef {{label: string, detail: string | null, answer: Answer}} Choice
 * @typedef {{
 *   kind: string, column: number, text: string, samples: string[], choices: Choice[],
 *   typed: Answer | null, list_size: number, cells: number, row: number, reason: string | null,
 *   is_optional: boolean, blocks_all: boolean,
 * }} Question
 * @typedef {{
 *   column: number, letters: string, key: string, label: string, help: string,
 *   required: string | null, samples: string[], has_list: boolean, faults: number,
 *   by_model: boolean, is_marked: boolean,
 *   basis: "none" | "unsure" | "sure" | "remembered" | "planned" | "same_name" | "answered",
 *   rule?: Record<string, any>, field?: string | null, steps?: string, why?: string,
 *   others?: string[], follows?: number, is_fed?: boolean,
 * }} Column
 * @typedef {{key: string | null, message: string}} Objection
 * @typedef {{
 *   counts: Record<"rows" | "ready" | "held" | "faulty" | "accepted" | "added" | "changed" | "gone" | "rejected" | "reported" | "by_model", number>,
 *   columns: Column[], fields: {name: string, samples: string}[], notes: string[],
 *   questions: Question[], objections: {total: number, open: number, lost: number, messages: Record<string, number>, unplaced: Objection[]},
 *   records: number, key_column: number, is_compared: boolean,
 * }} Preview
 * @typedef {{
 *   sheets: string[], sheet: string, header_row: number, data_start_row: number, columns: number,
 *   occupied: number, evidence: string[], width: number, rows: {row: number, height: number}[],
 * }} Header
 * @typedef {{
 *   revision: number, template: string | null, catalogue: string[], report: string | null,
 *   header: Header | null, preview: Preview | null,
 *   template_error: string | null, catalogue_error: string | null, dropped_answers: number,
 *   plan_time: number | null, existing: string | null, can_undo: boolean, can_redo: boolean,
 *   has_model: boolean, is_working: boolean, is_downloaded: boolean, can_go_back: boolean,
 *   result: {upload: string, todo: string | null, rows: number, held: number,
 *     has_plan: boolean} | null,
 * }} State
 */

export class Fill extends EventTarget {
  /**
   * Tells "change" for a new state, and "busy" when `waiting` changes.
   * @param {string} id
   * @param {State} state
   */
  constructor(id, state) {
    super();
    this.id = id;
    this.state = state;
    this.waiting = 0;
    /** Changes go one after the other, each on the state that the one before left. */
    this.queue = Promise.resolve();
  }

  /** @param {string} id */
  static async open(id) {
    return new Fill(id, await get(`/api/fills/${id}`));
  }

  /** For the steps after the first, which are not shown without one. */
  get preview() {
    return /** @type {Preview} */ (this.state.preview);
  }

  /** @param {string} name */
  path(name) {
    return `/api/fills/${this.id}/${name}`;
  }

  /** @param {string} step */
  link(step) {
    return `#fill/${this.id}/${step}`;
  }

  /** @param {number} number */
  column(number) {
    return this.preview.columns[number - 1];
  }

  /** @param {State} state */
  take(state) {
    const before = this.state.preview?.counts.ready;
    // While a task runs, that is all that xlmason tells.
    this.state = { ...this.state, ...state };
    this.dispatchEvent(new Event("change"));
    if (state.preview && state.preview.counts.ready !== before) {
      announce(t("fill.readyOf", state.preview.counts));
    }
  }

  async reload() {
    this.take(await get(`/api/fills/${this.id}`));
  }

  /** @param {number} step */
  wait(step) {
    this.waiting += step;
    this.dispatchEvent(new Event("busy"));
  }

  /**
   * @param {() => Promise<State>} request
   * @returns {Promise<void>}
   */
  run(request) {
    this.wait(1);
    const done = this.queue.then(async () => {
      try {
        const state = await request();
        clearProblem();
        this.take(state);
      } catch (error) {
        // Another tab may have changed the fill.
        if (error instanceof ApiError && error.status) {
          await this.reload();
        }
        throw error;
      } finally {
        this.wait(-1);
      }
    });
    this.queue = done.catch(() => {});
    return done;
  }

  /**
   * @param {string} name
   * @param {object} [body]
   */
  change(name, body = {}) {
    return this.run(() => post(this.path(name), { ...body, revision: this.state.revision }));
  }

  /** @param {Answer[]} answers */
  answer(...answers) {
    return this.change("answers", { answers });
  }
}

/**
 * Both of these ask what goes into the whole column, so the second waits for the first.
 * @param {Question[]} questions One column's.
 */
export function withoutRepeats(questions) {
  const hasDefault = questions.some(({ kind }) => kind === "default");
  return questions.filter(({ kind }) => !hasDefault || kind !== "required");
}

/** @param {Column} column */
export function columnName(column) {
  return column.label || t("fill.unnamed", { letters: column.letters });
}

/**
 * The engine words its messages for any count, as in "3 row(s)".
 * @param {string} message
 */
export function sentence(message) {
  const counted = message.replace(
    /\b(\d+)( [a-z ]{1,24})\((e?s)\)/g,
    (_, count, words, ending) => count + words + (count === "1" ? "" : ending),
  );
  return asSentence(counted);
}

/**
 * Rebuilds part of the page, and gives the focus back to the control with the same `data-key`.
 * @param {HTMLElement} part
 * @param {() => void} rebuild
 */
export function keepingFocus(part, rebuild) {
  const focused = document.activeElement;
  const hadFocus = part.contains(focused);
  const key = focused?.getAttribute("data-key");
  rebuild();
  if (!hadFocus || part.contains(document.activeElement)) {
    return;
  }
  const same = key && part.querySelector(`[data-key="${CSS.escape(key)}"]:not(:disabled)`);
  const next = same || part.querySelector("button:enabled, a, input");
  if (next instanceof HTMLElement) {
    next.focus({ preventScroll: true });
  }
}
