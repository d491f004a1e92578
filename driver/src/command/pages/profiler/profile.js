// The profile that `profile/page.rs` has put into the page, and how its weights are shown.

import { pageData } from "#pages/shared/data.js";

/** @import { Place, SourceFile } from "#pages/shared/source.js" */

/**
 * @typedef {object} Frame A function, or something that stands in for one.
 * @property {string} name
 * @property {"user" | "library" | "system"} kind
 * @property {number} own
 * @property {number} total With its callees.
 * @property {Place | null} place Where it is defined.
 * @property {Place | null} heaviest Its line with the most weight.
 *
 * @typedef {object} Profile
 * @property {string} program
 * @property {string} summary
 * @property {"nanoseconds" | "bytes"} unit
 * @property {number} whole
 * @property {Frame[]} frames By their own weight, heaviest first.
 * @property {[depth: number, frame: number, total: number][]} calls Each just before its callees.
 * @property {(SourceFile & { weights: Record<number, [own: number, total: number]> })[]} files
 */

export const profile = /** @type {Profile} */ (pageData());

/** @param {number} weight */
export function share(weight) {
  return `${((100 * weight) / (profile.whole || 1)).toFixed(1)}%`;
}

/** @type {Record<Profile["unit"], [size: number, name: string][]>} */
const UNITS = {
  nanoseconds: [[1e6, "ms"], [1e9, "s"]],
  bytes: [[1, "B"], [2 ** 10, "KB"], [2 ** 20, "MB"], [2 ** 30, "GB"]],
};

/** @param {number} weight */
export function amount(weight) {
  const units = UNITS[profile.unit];
  const [size, name] = units.findLast(([size]) => size <= weight) ?? units[0];
  return `${(weight / size).toFixed(weight < 100 * size && size > 1 ? 1 : 0)} ${name}`;
}

/** @param {Place | null} place */
export function spelled(place) {
  return place ? `${profile.files[place[0]].path}:${place[1]}` : "";
}
