// The record of the compilation, as `explore/record.rs` writes it.

import { pageData, unpack } from "#pages/shared/data.js";

/**
 * @import { Place, SourceFile } from "#pages/shared/source.js"
 *
 * @typedef {object} Remark
 * @property {Place | null} place
 * @property {Place | null} callee If it is about a call, where the function is defined.
 * @property {string} message
 *
 * @typedef {object} Step
 * @property {string} name
 * @property {string} description
 * @property {import("#pages/shared/syntax.js").Notation} form
 * @property {number | null} size Of the whole program after it, in terms or in bytes of machine code.
 * @property {number} milliseconds
 * @property {[event: string, count: number][]} counts
 * @property {Remark[]} remarks
 * @property {number} hiddenRemarks How many more there are about the library.
 * @property {number | null} changeCount Null if there is no step of the same form to compare with.
 * @property {string | null} listing Packed, and null if the step failed before it made a program.
 *
 * @typedef {object} Compilation
 * @property {(SourceFile & { isLibrary: boolean })[]} files
 * @property {[name: string, place: Place][]} functions
 * @property {Step[]} steps
 * @property {string[]} batches The distinct lines of all the listings, packed a batch at a time.
 * @property {number} batchSize
 * @property {string} sites Packed: the sites from number one. Number zero is no site.
 * @property {{ message: string, place: Place | null } | null} failure It is that of the last step.
 *
 * @typedef {[file: number, line: number, inFunction: string, inlinedAt: number]} Site
 * @typedef {{ place: Place, inFunction: string }} Frame
 */

const record = /** @type {Compilation} */ (pageData());

export const { files, functions, steps, failure } = record;

export const sites = /** @type {Site[]} */ (await unpack(record.sites));

/** Those that have been needed so far. @type {string[][]} */
const batches = [];

/**
 * The distinct lines that have these numbers.
 * @param {number[]} numbers
 */
export async function textsOf(numbers) {
  const batchOf = (/** @type {number} */ number) => Math.floor(number / record.batchSize);
  await Promise.all([...new Set(numbers.map(batchOf))].map(async batch => {
    batches[batch] ??= /** @type {string[]} */ (await unpack(record.batches[batch]));
  }));
  return numbers.map(number => batches[batchOf(number)][number % record.batchSize]);
}

/**
 * A site's own place, and then each call through which it has been inlined.
 * @param {number} site
 */
export function frames(site) {
  /** @type {Frame[]} */
  const chain = [];
  for (let link = sites[site - 1]; link; link = sites[link[3] - 1]) {
    chain.push({ place: [link[0], link[1]], inFunction: link[2] });
  }
  return chain;
}

/**
 * The innermost place of a site whose text the page has.
 * @param {number} site
 */
export function origin(site) {
  return frames(site).map(frame => frame.place).find(isShown) ?? null;
}

/** @param {Place | null} place */
export function isShown(place) {
  return place !== null && files[place[0]].lines !== null;
}

/**
 * @param {Place | null} one
 * @param {Place | null} other
 */
export function samePlace(one, other) {
  return one !== null && other !== null && one[0] === other[0] && one[1] === other[1];
}

/** Each file's name, or its whole path if another has that name too. */
const fileNames = files.map(({ path }) => {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const isShared = files.some(other => other.path !== path && `/${other.path}`.endsWith(`/${name}`));
  return isShared ? path : name;
});

/** @param {Place | null} place */
export function placeName(place) {
  return place ? `${fileNames[place[0]]}:${place[1]}` : "";
}

/**
 * Where a remark is shown: at its own place, or else at the user's function that the library calls.
 * @param {Remark} remark
 */
export function remarkPlace({ place, callee }) {
  return isShown(place) ? place : callee;
}

/**
 * How much a step changed the size, unless it also changed what is counted.
 * @param {number} index
 */
export function growth(index) {
  const [before, after] = [steps[index - 1], steps[index]];
  return before?.form === after.form && before.size !== null && after.size !== null ? after.size - before.size : null;
}

export const totalMilliseconds = steps.reduce((sum, step) => sum + step.milliseconds, 0);
