// A pane of numbered lines with a cursor, which stays quick however many there are.
//
// Lines are held in blocks. A block is one piece of plain text until it first comes into view, and
// keeps its rows from then on. So all the text is always in the document, and the browser's own
// selecting, copying and finding work on it.

import { clamp, element, isSelecting } from "#pages/shared/dom.js";
import { painted } from "#pages/shared/syntax.js";

/**
 * @typedef {object} Look What is drawn around a line. None of it is copied with the text.
 * @property {string} gutter Before the line.
 * @property {string} [note] After it.
 * @property {string} [className]
 * @property {number} [heat] From zero to one: how strongly the gutter is tinted.
 *
 * @typedef {object} Painter
 * @property {(index: number) => import("#pages/shared/syntax.js").Stretch[]} colours
 * @property {(index: number) => Look} look
 */

const ROW_PIXELS = 18;
const BLOCK_ROWS = 64;

/** This many rows beyond the view are drawn, to be ready for scrolling. */
const MARGIN_ROWS = 24;

export class LineView {
  /** The line that the keyboard is on, or -1. */
  cursor = -1;
  /** Where a selection by the keyboard started, or -1. */
  #selectionStart = -1;
  /** @type {string[]} */
  #lines = [];
  /** @type {Painter} */
  #painter = { colours: () => [], look: () => ({ gutter: "" }) };
  #content = element("div", "content");
  /** The blocks whose colours are up to date. @type {Set<number>} */
  #coloured = new Set();
  /** Those whose looks are. @type {Set<number>} */
  #dressed = new Set();

  /**
   * @param {HTMLElement} node
   * @param {(index: number) => void} onPick hears of the line that the reader has clicked or moved to
   */
  constructor(node, onPick) {
    this.node = node;
    this.onPick = onPick;
    node.classList.add("lines");
    node.tabIndex = 0;
    node.style.setProperty("--row", `${ROW_PIXELS}px`);
    node.append(this.#content);
    node.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(node);
    node.addEventListener("keydown", event => this.#press(event));
    node.addEventListener("click", event => {
      const index = Math.floor((event.clientY - this.#content.getBoundingClientRect().top) / ROW_PIXELS);
      this.#selectionStart = -1;
      if (!isSelecting() && index < this.#lines.length) this.#pick(index);
    });
    document.addEventListener("copy", event => {
      if (document.activeElement !== node || isSelecting() || this.cursor < 0) return;
      event.clipboardData?.setData("text/plain", `${this.#lines[this.cursor]}\n`);
      event.preventDefault();
    });
  }

  /** The first line in view. */
  get top() {
    return Math.round(this.node.scrollTop / ROW_PIXELS);
  }

  set top(index) {
    this.node.scrollTop = index * ROW_PIXELS;
    this.#draw();
  }

  /** How many lines fit. */
  get height() {
    return Math.floor(this.node.clientHeight / ROW_PIXELS);
  }

  /**
   * @param {string[]} lines
   * @param {Painter} painter
   */
  show(lines, painter) {
    [this.#lines, this.#painter, this.cursor, this.#selectionStart] = [lines, painter, -1, -1];
    const blocks = new DocumentFragment();
    for (let start = 0; start < lines.length; start += BLOCK_ROWS) {
      const texts = lines.slice(start, start + BLOCK_ROWS);
      const block = element("div", "block", `${texts.join("\n")}\n`);
      block.style.height = `${texts.length * ROW_PIXELS}px`;
      blocks.append(block);
    }
    // A block clips what overflows it, so the widest line has to be known.
    const widest = lines.reduce((most, line) => Math.max(most, line.replaceAll("\t", "        ").length), 0);
    this.#content.style.setProperty("--columns", String(widest));
    this.#content.replaceChildren(blocks);
    this.recolour();
  }

  /** Asks the painter for everything again. */
  recolour() {
    this.#coloured.clear();
    this.refresh();
  }

  /** Asks it only for the looks, which leaves a selection as it is. */
  refresh() {
    this.#dressed.clear();
    this.#draw();
  }

  /** @param {number} index */
  isInView(index) {
    return index >= this.top && index < this.top + this.height;
  }

  /**
   * Puts the cursor on a line, and brings that into view with some context.
   * @param {number} index
   */
  goTo(index) {
    this.cursor = index;
    if (index >= 0 && !this.isInView(index)) this.top = index - Math.floor(this.height / 3);
    this.refresh();
    if (this.#lines[index]) this.#revealAcross(index);
  }

  /** Scrolls sideways if a line's match, or else its start, is out of view. @param {number} index */
  #revealAcross(index) {
    const row = this.#row(index);
    const text = document.createRange();
    text.selectNodeContents(row.children[0]);
    // Whatever the font, the text's width is in proportion to its length.
    const [line, box] = [this.#lines[index], text.getBoundingClientRect()];
    const start = box.left + (box.width * line.search(/\S|$/)) / line.length;
    const left = row.querySelector(".found")?.getBoundingClientRect().left ?? start;
    const offset = left - this.node.getBoundingClientRect().left;
    if (offset < 0 || offset > 0.8 * this.node.clientWidth) this.node.scrollLeft += offset - this.node.clientWidth / 3;
  }

  /** @param {number} index */
  #pick(index) {
    this.cursor = index;
    if (!this.isInView(index)) this.top = index < this.top ? index : index - this.height + 1;
    this.refresh();
    this.onPick(index);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const isCommand = event.ctrlKey || event.metaKey;
    if (isCommand && event.key === "a") {
      event.preventDefault();
      getSelection()?.selectAllChildren(this.#content);
      return;
    }
    const { height, cursor } = this;
    const distance = {
      ArrowUp: -1, ArrowDown: 1, PageUp: -height, PageDown: height, Home: -Infinity, End: Infinity,
    }[event.key];
    if (distance === undefined || event.altKey || !this.#lines.length) return;
    event.preventDefault();
    const starts = Math.abs(distance) === 1 && !this.isInView(cursor);
    const from = this.isInView(cursor) ? cursor : this.top;
    this.#pick(clamp(starts ? from : from + distance, 0, this.#lines.length - 1));
    if (!event.shiftKey) this.#selectionStart = -1;
    else if (this.#selectionStart < 0) this.#selectionStart = from;
    this.#select();
  }

  #select() {
    if (this.#selectionStart < 0) return getSelection()?.removeAllRanges();
    const [first, last] = [Math.min, Math.max].map(end => this.#row(end(this.#selectionStart, this.cursor)));
    getSelection()?.setBaseAndExtent(first, 0, last, last.childNodes.length);
  }

  /** @param {number} index */
  #row(index) {
    return this.#drawBlock(Math.floor(index / BLOCK_ROWS)).children[index % BLOCK_ROWS];
  }

  #draw() {
    const { top, height } = this;
    const [first, last] = [Math.max(top - MARGIN_ROWS, 0), Math.min(top + height + MARGIN_ROWS, this.#lines.length - 1)];
    for (let block = Math.floor(first / BLOCK_ROWS); block * BLOCK_ROWS <= last; block++) this.#drawBlock(block);
  }

  /** @param {number} number */
  #drawBlock(number) {
    const [block, start] = [this.#content.children[number], number * BLOCK_ROWS];
    if (!this.#coloured.has(number)) {
      this.#coloured.add(number);
      // The line feed makes an empty line survive being copied.
      block.replaceChildren(...this.#lines.slice(start, start + BLOCK_ROWS).map((line, at) =>
        element("div", "", element("span", "text", ...painted(line, this.#painter.colours(start + at))), "\n")));
    }
    if (!this.#dressed.has(number)) {
      this.#dressed.add(number);
      block.querySelectorAll("div").forEach((row, at) => {
        const { gutter, note = "", className = "", heat = 0 } = this.#painter.look(start + at);
        row.className = `row ${className}${start + at === this.cursor ? " cursor" : ""}`;
        row.dataset.gutter = gutter;
        row.firstElementChild?.setAttribute("data-note", note);
        row.style.setProperty("--heat", String(heat));
      });
    }
    return block;
  }
}
