// The program's source, a file at a time, with a menu that names the file in view.

import { element } from "#pages/shared/dom.js";
import { LineView } from "#pages/shared/lines.js";
import { matches, smlColours } from "#pages/shared/syntax.js";

/**
 * @typedef {object} SourceFile
 * @property {string} path
 * @property {string[] | null} lines A file with none is only named, and cannot be shown.
 *
 * @typedef {[file: number, line: number]} Place A position among the files, and a line from one.
 */

export class SourceView {
  /** The position of the file in view. */
  file = -1;
  /** Text to highlight. @type {RegExp | null} */
  pattern = null;
  /** Where each file was left. @type {Map<number, number>} */
  #tops = new Map();

  /**
   * @param {object} parts
   * @param {HTMLElement} parts.node
   * @param {HTMLSelectElement} parts.menu
   * @param {SourceFile[]} parts.files
   * @param {(place: Place) => Partial<import("#pages/shared/lines.js").Look>} parts.look
   *   The gutter is the line's number unless this gives one.
   * @param {(place: Place) => void} parts.onPick
   * @param {() => void} [parts.onTurn] hears that the reader has turned to another file
   */
  constructor({ node, menu, files, look, onPick, onTurn = () => {} }) {
    this.menu = menu;
    this.files = files;
    this.look = look;
    this.onTurn = onTurn;
    this.lines = new LineView(node, index => onPick([this.file, index + 1]));
    files.forEach(({ path, lines }, file) => {
      if (lines) menu.append(Object.assign(element("option", "", path), { value: file }));
    });
    menu.disabled = menu.length < 2;
    menu.addEventListener("change", () => this.turn(0));
  }

  /** @param {number} file */
  open(file) {
    const lines = this.files[file]?.lines;
    if (file === this.file || !lines) return;
    this.#tops.set(this.file, this.lines.top);
    this.file = file;
    this.menu.value = String(file);
    const colours = smlColours(lines);
    this.lines.show(lines, {
      colours: index => [...colours[index], ...matches(lines[index], this.pattern)],
      look: index => ({ gutter: String(index + 1), ...this.look([file, index + 1]) }),
    });
    this.lines.top = this.#tops.get(file) ?? 0;
  }

  /**
   * Opens the file that is this far down the menu from the chosen one.
   * @param {number} distance
   */
  turn(distance) {
    const { options, selectedIndex, length } = this.menu;
    if (!length) return;
    this.open(Number(options[(selectedIndex + distance + length) % length].value));
    this.onTurn();
  }

  /** @param {Place} place */
  goTo([file, line]) {
    this.open(file);
    if (file === this.file) this.lines.goTo(line - 1);
  }
}
