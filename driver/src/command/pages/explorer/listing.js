// The code after a step as rows, with or without the lines that the step removed.

import { unpack } from "#pages/shared/data.js";
import { origin, samePlace, sites, steps, textsOf } from "#pages/explorer/record.js";

/**
 * @typedef {[oldStart: number, oldEnd: number, newStart: number, newEnd: number]} Change
 * @typedef {{ indents: number[], texts: number[], sites: number[], changes: Change[] }} Packed
 *   Its texts and sites are numbers, each less the one before.
 * @typedef {Omit<Packed, "texts"> & { texts: string[] }} Listing
 *
 * @typedef {object} Row
 * @property {string} text
 * @property {number} site
 * @property {"" | "added" | "removed"} kind
 * @property {number} line Its position after the step, or for a removed row that of the next to stay.
 * @property {number} oldLine The same before the step.
 * @property {boolean} [isMoved] Whether another change adds what this removes, or removes what this adds.
 * @property {Row} [counterpart] The one row that it replaces, or that replaces it.
 */

/** Indentation, and the numbers that tell names apart in either IR. */
const NUMBERING = /^ +|[#.]\d+|(?<=\bk)\d+/g;

/** @type {Map<number, Promise<Listing>>} */
const unpacked = new Map();

/** A step that made no program shows the one that it was given. @param {number} step */
function listing(step) {
  const found = unpacked.get(step) ?? read(steps[step].listing ?? steps[step - 1]?.listing);
  unpacked.set(step, found);
  return found;
}

/** @param {string | null} packed @returns {Promise<Listing>} */
async function read(packed) {
  if (!packed) return { indents: [], texts: [], sites: [], changes: [] };
  const listing = /** @type {Packed} */ (await unpack(packed));
  for (const differences of [listing.texts, listing.sites]) {
    for (let at = 1; at < differences.length; at++) differences[at] += differences[at - 1];
  }
  return { ...listing, texts: await textsOf(listing.texts) };
}

export class Rows {
  /** @type {Row[]} */
  all = [];
  /** The first row of each change, and how many lines it removes and adds. */
  changes = /** @type {{ row: number, removed: number, added: number }[]} */ ([]);

  /**
   * @param {number} step
   * @param {boolean} isDiff
   */
  static async load(step, isDiff) {
    const [after, before] = await Promise.all([listing(step), steps[step].changeCount ? listing(step - 1) : null]);
    return new Rows(step, before, after, isDiff);
  }

  /**
   * @param {number} step
   * @param {Listing | null} before
   * @param {Listing} after
   * @param {boolean} isDiff
   */
  constructor(step, before, after, isDiff) {
    this.step = step;
    this.isDiff = isDiff;
    let [oldLine, line] = [0, 0];
    /** @param {Listing} from @param {number} at @param {Row["kind"]} kind */
    const add = (from, at, kind) => {
      const text = " ".repeat(from.indents[at]) + from.texts[at];
      this.all.push({ text, site: from.sites[at], kind, line, oldLine });
    };
    /** @param {number} end */
    const keepUpTo = end => {
      for (; line < end; line++, oldLine++) add(after, line, "");
    };
    for (const [oldStart, oldEnd, start, end] of before ? after.changes : []) {
      keepUpTo(start);
      const [row, removed, added] = [this.all.length, oldEnd - oldStart, end - start];
      this.changes.push({ row, removed, added });
      for (; oldLine < oldEnd; oldLine++) if (isDiff && before) add(before, oldLine, "removed");
      for (; line < end; line++) add(after, line, isDiff ? "added" : "");
      for (let at = row; isDiff && removed === added && at < row + added; at++) {
        this.all[at].counterpart = this.all[at + added];
        this.all[at + added].counterpart = this.all[at];
      }
    }
    keepUpTo(after.texts.length);
    if (isDiff) this.#findMoves();
  }

  #findMoves() {
    const changed = this.changes.flatMap(({ row, removed, added }, change) =>
      this.all.slice(row, row + removed + added).map(each => ({ row: each, change })));
    const twins = Map.groupBy(changed, ({ row }) => `${sites[row.site - 1]?.slice(0, 2)}${row.text.replace(NUMBERING, "")}`);
    for (const group of twins.values()) {
      const [removed, added] = ["removed", "added"].map(kind => group.filter(({ row }) => row.kind === kind));
      for (let at = 0; at < Math.min(removed.length, added.length); at++) {
        removed[at].row.isMoved = added[at].row.isMoved = removed[at].change !== added[at].change;
      }
    }
  }

  /**
   * The row that best continues a row of another view: the same line if a diff links the two, or
   * else code from the nearest place in the source.
   * @param {Rows} other
   * @param {number} index
   */
  counterpartOf(other, index) {
    const row = other.all[index];
    const isLinked = steps[Math.max(this.step, other.step)].changeCount !== null;
    /** @param {(each: Row) => boolean} test */
    const first = test => {
      const found = this.all.findIndex(test);
      return found < 0 ? this.all.length - 1 : found;
    };
    if (this.step === other.step) {
      return first(each => each.kind !== "removed" && each.line >= row.line);
    } else if (isLinked && this.step === other.step + 1) {
      const linked = first(each => each.kind !== "added" && each.oldLine >= row.line);
      return this.#survivor(linked, row);
    } else if (isLinked && this.step === other.step - 1) {
      const linked = first(each => each.kind !== "removed" && each.line >= row.oldLine);
      return this.#survivor(linked, row);
    }
    return this.#nearest(row, (index / other.all.length) * this.all.length);
  }

  /** Code that a step has moved is followed, if it still exists. @param {number} linked @param {Row} row */
  #survivor(linked, row) {
    const found = this.all[linked];
    if (!found || !row.site || (found.site === row.site && found.kind !== "removed")) return linked;
    const nearest = this.#nearest(row, linked);
    return samePlace(origin(this.all[nearest].site), origin(row.site)) ? nearest : linked;
  }

  /** @param {Row} row @param {number} expected settles ties */
  #nearest(row, expected) {
    const wanted = origin(row.site);
    let [best, least] = [Math.min(Math.floor(expected), this.all.length - 1), Infinity];
    this.all.forEach((each, at) => {
      const place = each.kind === "removed" ? null : origin(each.site);
      if (!wanted || place?.[0] !== wanted[0]) return;
      const lines = each.site === row.site ? 0 : 1 + Math.abs(place[1] - wanted[1]);
      const distance = lines * this.all.length + Math.abs(at - expected);
      if (distance < least) [best, least] = [at, distance];
    });
    return best;
  }
}
