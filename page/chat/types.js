// What the server says of a chat. src/web/chat.h explains it.

/**
 * @typedef {"make" | "edit" | "ask"} Kind
 * @typedef {{kind: Kind, text: string, files: string[]}} Draft
 * @typedef {{text: string, parts: {text: string, formula?: string}[]}} Answer
 *
 * @typedef {object} Outcome
 * @property {string} [error]
 * @property {boolean} [cancelled]
 * @property {Answer} [answer]
 * @property {{assumed?: string, not_done?: string, text?: string}} [closing]
 * @property {string} [result] With it come the members below.
 * @property {string} [pdf]
 * @property {string[]} sheets
 * @property {string[]} lines
 * @property {number} formulas
 * @property {number} charts
 *
 * @typedef {{kind: Kind, request: string, files: string[], book?: string, outcome?: Outcome}} Turn
 * @typedef {{draft: Draft, turns: Turn[], book?: string, is_running: boolean}} Chat
 */

/** @param {string} path */
export function fileName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}
