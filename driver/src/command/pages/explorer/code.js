// The pane of IR or machine code, and the line below it that says where a row comes from.

import { button, byId, element } from "#pages/shared/dom.js";
import { LineView } from "#pages/shared/lines.js";
import { codeColours, matches } from "#pages/shared/syntax.js";
import { files, frames, isShown, origin, placeName, samePlace, steps } from "#pages/explorer/record.js";

/**
 * @import { Place } from "#pages/shared/source.js"
 * @import { Stretch } from "#pages/shared/syntax.js"
 * @import { Row, Rows } from "#pages/explorer/listing.js"
 */

const SIGNS = { "": " ", added: "+", removed: "−" };

export class CodeView {
  /** @type {Rows | null} */
  rows = null;
  /** Text to highlight. @type {RegExp | null} */
  pattern = null;
  /** @type {Place | null} */
  #place = null;
  /** The rows that come from the marked line, or from code that was inlined there. @type {number[]} */
  marked = [];

  /**
   * @param {(index: number) => void} onPick
   * @param {(place: Place) => void} onFollow hears that the reader has asked for one of a row's frames
   */
  constructor(onPick, onFollow) {
    this.lines = new LineView(byId("code"), onPick);
    this.onFollow = onFollow;
  }

  get all() {
    return this.rows?.all ?? [];
  }

  /** Shows other rows, with what was being read at the same height as before. @param {Rows} rows */
  show(rows) {
    const { lines, rows: old } = this;
    const anchor = this.#anchor();
    const [height, wasCursor] = [anchor - lines.top, anchor === lines.cursor];
    const followsMark = this.marked.includes(anchor);
    this.rows = rows;
    lines.show(rows.all.map(row => row.text), {
      colours: index => {
        const row = rows.all[index];
        return [...codeColours(row.text, steps[rows.step].form), ...rewritten(row), ...matches(row.text, this.pattern)];
      },
      look: index => {
        const { kind, line, site, isMoved } = rows.all[index];
        return {
          gutter: `${kind === "removed" ? "" : line + 1} ${SIGNS[kind]}`,
          className: `${kind} ${isMoved ? "moved" : ""} ${this.#markOf(site)}`,
        };
      },
    });
    this.mark(this.#place);
    if (!old?.all.length) return;
    let index = rows.counterpartOf(old, anchor);
    if (followsMark && this.marked.length) {
      index = this.marked.reduce((best, each) => (Math.abs(each - index) < Math.abs(best - index) ? each : best));
    }
    lines.top = index - height;
    this.goTo(wasCursor ? index : -1);
  }

  /** @param {Place | null} place */
  mark(place) {
    this.#place = place;
    this.marked = place ? this.all.flatMap((row, index) => (this.#markOf(row.site) ? [index] : [])) : [];
    this.lines.refresh();
  }

  /** Goes to the marked line's own code if it has any, and to that which is in view if there is some. */
  revealMarked() {
    const own = this.marked.filter(index => this.#markOf(this.all[index].site) === "marked");
    const candidates = own.length ? own : this.marked;
    const kept = candidates.find(index => this.all[index].kind !== "removed");
    this.goTo(candidates.find(index => this.lines.isInView(index)) ?? kept ?? candidates[0] ?? -1);
  }

  /** @param {number} index */
  goTo(index) {
    this.lines.goTo(index);
    const chain = frames(this.all[index]?.site ?? 0).flatMap(({ place, inFunction }, depth) => {
      const link = button("", () => this.onFollow(place), placeName(place));
      Object.assign(link, { disabled: !isShown(place), title: files[place[0]].path });
      return [depth ? "← inlined at" : "From", link, ...(inFunction ? ["in", element("code", "", inFunction)] : [])];
    });
    const nothing = index < 0 ? "Choose a line to see where it comes from." : "This line has no place in the source.";
    byId("origin").replaceChildren(...(chain.length ? chain : [nothing]).map(part => element("span", "", part)));
  }

  /** The row that is being read. */
  #anchor() {
    const { lines } = this;
    if (lines.isInView(lines.cursor)) return lines.cursor;
    const top = Math.min(lines.top, this.all.length - 1);
    const located = this.all.slice(top, top + lines.height).findIndex(row => origin(row.site));
    return this.marked.find(index => lines.isInView(index)) ?? top + (top ? Math.max(0, located) : 0);
  }

  /** @param {number} site */
  #markOf(site) {
    if (!this.#place || !frames(site).some(frame => samePlace(frame.place, this.#place))) return "";
    return samePlace(origin(site), this.#place) ? "marked" : "inlined";
  }
}

/**
 * The words in which a row differs from its counterpart, if the two have much else in common.
 * @param {Row} row
 * @returns {Stretch[]}
 */
function rewritten({ text, counterpart, isMoved }) {
  if (!counterpart || isMoved) return [];
  const [own, other] = [text, counterpart.text].map(line => [...line.matchAll(/[\w'.#]+|\S/g)]);
  const shorter = Math.min(own.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shorter && own[head][0] === other[head][0]) head++;
  while (head + tail < shorter && own.at(-1 - tail)?.[0] === other.at(-1 - tail)?.[0]) tail++;
  if (head + tail === own.length || 3 * (head + tail) < shorter) return [];
  const last = own[own.length - 1 - tail];
  return [[own[head].index, last.index + last[0].length, "rewritten"]];
}
