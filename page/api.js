// Requests to xlmason. Each gives the answer's JSON, or throws an ApiError with a message for the
// user. One that nobody catches is shown by the shell.

import { askForPassword } from "./controls.js";
import { t } from "./text.js";

const MOST_FILE_BYTES = 2 ** 31;
// Browsers allow 64 KiB for all such requests together.
const MOST_KEPT_ALIVE = 8000;

/**
 * xlmason's messages begin in lower case. A name stays as it is.
 * @param {string} message
 */
export function asSentence(message) {
  return message.replace(/^(?!xlmason)[a-z](?=[a-z']*[,:]? )/, (letter) => letter.toUpperCase());
}

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 when xlmason did not answer.
   */
  constructor(message, status) {
    super(asSentence(message));
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {Record<string, string | number>} [query]
 */
export function address(path, query = {}) {
  const pairs = Object.entries(query).map(([name, value]) => [name, String(value)]);
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/**
 * @param {string} path
 * @param {RequestInit} options
 * @param {string} [lockedFile] The file whose password was just given.
 * @returns {Promise<any>}
 */
async function send(path, options, lockedFile) {
  const response = await fetch(path, options).catch((error) => {
    throw error.name === "AbortError" ? error : new ApiError(t("shell.stopped"), 0);
  });
  if (response.status === 403) {
    throw new ApiError(t("shell.stopped"), 0);
  }
  const answer = await response.json();
  if (answer.password_for !== undefined) {
    const text = await askForPassword(answer.password_for, answer.password_for === lockedFile);
    if (!text) {
      throw new ApiError(t("control.locked", { name: answer.password_for }), response.status);
    }
    await post("/api/passwords", { text });
    return send(path, options, answer.password_for);
  }
  if (!response.ok) {
    throw new ApiError(answer.error, response.status);
  }
  return answer;
}

/**
 * @param {string} path
 * @param {Record<string, string | number>} [query]
 * @param {AbortSignal} [signal]
 */
export function get(path, query, signal) {
  return send(address(path, query), { signal });
}

/**
 * @param {string} path
 * @param {object} [body]
 */
export function post(path, body = {}) {
  const text = JSON.stringify(body);
  // So a last change is still saved when the tab is closed or reloaded.
  return send(path, { method: "POST", body: text, keepalive: text.length < MOST_KEPT_ALIVE });
}

/**
 * @param {string} path
 * @param {Record<string, string | number>} [query]
 */
export function remove(path, query) {
  return send(address(path, query), { method: "DELETE" });
}

/**
 * @param {string} path A route that takes a file.
 * @param {File} file
 * @param {Record<string, string | number>} [query]
 */
export async function upload(path, file, query = {}) {
  if (file.size > MOST_FILE_BYTES) {
    throw new ApiError(t("control.tooLarge", { name: file.name }), 413);
  }
  return send(address(path, { ...query, name: file.name }), { method: "POST", body: file });
}

/** @typedef {{event: string} & Record<string, any>} TaskEvent */

/**
 * Passes on each event of a folder's task from its start, and gives the last one:
 * {event: "end", result?, error?, cancelled}.
 * Progress is {event: "progress", activity, done, total}.
 *
 * @param {string} id
 * @param {(event: TaskEvent) => void} take
 * @param {AbortSignal} [signal] Stops following; the task goes on.
 * @returns {Promise<TaskEvent>}
 */
export async function followTask(id, take, signal) {
  let lockedFile;
  for (let from = 0; ; ) {
    /** @type {{events: TaskEvent[], next: number}} */
    const { events, next } = await get(`/api/tasks/${id}`, { from }, signal);
    for (const event of events) {
      if (event.event === "end") {
        return event;
      }
      take(event);
    }
    const last = events[events.length - 1];
    if (last?.event === "password") {
      const text = await askForPassword(last.text, lockedFile === last.text);
      lockedFile = last.text;
      await post(`/api/tasks/${id}/answer`, text ? { text } : {});
    }
    from = next;
  }
}

/** @param {string} id */
export function cancelTask(id) {
  return post(`/api/tasks/${id}/cancel`);
}
