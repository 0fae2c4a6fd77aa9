// Looks up the texts of texts.js.

import { LANGUAGE, TEXTS } from "./texts.js";

/** @typedef {keyof typeof TEXTS} TextKey */

const plurals = new Intl.PluralRules(LANGUAGE);
const numbers = new Intl.NumberFormat(LANGUAGE);

/**
 * @param {TextKey} key
 * @param {Record<string, string | number>} [values] Numbers get their thousands separators.
 * @returns {string}
 */
export function t(key, values = {}) {
  const entry = /** @type {string | Record<string, string>} */ (TEXTS[key]);
  const text =
    typeof entry === "string" ? entry : entry[plurals.select(Number(values.count))] || entry.other;
  return text.replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    return typeof value === "number" ? numbers.format(value) : value;
  });
}
