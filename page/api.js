// Requests to xlmason. Each gives the answer's JSON, or throws an ApiError with a message for the
// user. One that nobody catches is shown by the shell.

import { t } from "./text.js";

const MOST_FILE_BYTES = 2 ** 31;

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 when xlmason did not answer.
   */
  constructor(message, status) {
    super(message.charAt(0).toUpperCase() + message.slice(1));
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
 * @returns {Promise<any>}
 */
async function send(path, options) {
  const response = await fetch(path, options).catch((error) => {
    throw error.name === "AbortError" ? error : new ApiError(t("shell.stopped"), 0);
  });
  if (response.status === 403) {
    throw new ApiError(t("shell.stopped"), 0);
  }
  const answer = await response.json();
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
  return send(path, { method: "POST", body: JSON.stringify(body) });
}

/** @param {string} path */
export function remove(path) {
  return send(path, { method: "DELETE" });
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
 * {event: "end", result?, error?, cancelled}. Progress is {event: "progress", activity, done, total}.
 *
 * @param {string} id
 * @param {(event: TaskEvent) => void} take
 * @param {AbortSignal} [signal] Stops following; the task goes on.
 * @returns {Promise<TaskEvent>}
 */
export async function followTask(id, take, signal) {
  for (let from = 0; ; ) {
    /** @type {{events: TaskEvent[], next: number}} */
    const { events, next } = await get(`/api/tasks/${id}`, { from }, signal);
    for (const event of events) {
      if (event.event === "end") {
        return event;
      }
      take(event);
    }
    from = next;
  }
}

/** @param {string} id */
export function cancelTask(id) {
  return post(`/api/tasks/${id}/cancel`);
}
