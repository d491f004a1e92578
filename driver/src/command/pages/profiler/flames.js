// The flame graph: a box for each call, as wide as its weight, below that of its caller.

import { profile } from "#pages/profiler/profile.js";
import { element } from "#pages/shared/dom.js";

/** @import { Frame } from "#pages/profiler/profile.js" */

/**
 * @typedef {object} Call
 * @property {number} number Its position among all, by which an address names it.
 * @property {Frame} frame
 * @property {number} depth
 * @property {number} start The weight of all that lies to its left.
 * @property {number} total
 * @property {Call | undefined} caller
 * @property {Call[]} callees
 */

const ROW_PIXELS = 20;

/** A box that would have less of the width than this is drawn only after a zoom. */
const NARROWEST = 1 / 1000;

/** @type {Frame} */
const EVERYTHING = { name: "all", kind: "system", own: 0, total: profile.whole, place: null, heaviest: null };

function allCalls() {
  /** @type {Call[]} */
  const calls = [
    { number: 0, frame: EVERYTHING, depth: 0, start: 0, total: profile.whole, caller: undefined, callees: [] },
  ];
  const path = [calls[0]];
  for (const [depth, frame, total] of profile.calls) {
    const caller = path[depth];
    const sibling = caller.callees.at(-1);
    const start = sibling ? sibling.start + sibling.total : caller.start;
    path[depth + 1] = {
      number: calls.length, frame: profile.frames[frame], depth: depth + 1, start, total, caller, callees: [],
    };
    caller.callees.push(path[depth + 1]);
    calls.push(path[depth + 1]);
  }
  return calls;
}

/** A warm colour that a function has wherever it appears. @param {string} name */
function hue(name) {
  return 35 + ([...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 9973, 0) % 65);
}

export class FlameGraph {
  calls = allCalls();
  /** The call that has the whole width. */
  zoom = this.calls[0];
  /** @type {Map<Call, HTMLElement>} */
  #boxes = new Map();

  /**
   * @param {object} parts
   * @param {HTMLElement} parts.node
   * @param {(call: Call) => void} parts.onPoint hears of the call under the pointer or the keyboard
   * @param {(call: Call) => void} parts.onZoom hears that the reader has chosen one
   */
  constructor({ node, onPoint, onZoom }) {
    this.node = node;
    this.onPoint = onPoint;
    this.onZoom = onZoom;
  }

  /** @param {Call} zoom */
  show(zoom) {
    const hadFocus = this.node.contains(document.activeElement);
    this.zoom = zoom;
    this.#boxes.clear();
    for (let call = zoom.caller; call; call = call.caller) this.#box(call, 0, 1).classList.add("caller");
    const [waiting, scale] = [[zoom], zoom.total || 1];
    let rows = 0;
    for (let call = waiting.pop(); call; call = waiting.pop()) {
      this.#box(call, (call.start - zoom.start) / scale, call === zoom ? 1 : call.total / scale);
      rows = Math.max(rows, call.depth + 1);
      waiting.push(...call.callees.filter(callee => callee.total / scale >= NARROWEST));
    }
    const canvas = element("div", "");
    canvas.style.height = `${rows * ROW_PIXELS}px`;
    this.#boxes.forEach(box => canvas.append(box));
    this.node.replaceChildren(canvas);
    if (hadFocus) this.#boxes.get(zoom)?.focus();
  }

  /**
   * @param {Frame | undefined} chosen
   * @param {(frame: Frame) => boolean} isMatch
   */
  mark(chosen, isMatch) {
    this.#boxes.forEach((box, { frame }) => {
      box.ariaCurrent = String(frame === chosen);
      box.classList.toggle("match", frame !== EVERYTHING && isMatch(frame));
    });
  }

  /** The weight under the frames that match, each part counted once. @param {(frame: Frame) => boolean} isMatch */
  weightOf(isMatch) {
    let [weight, end] = [0, 0];
    for (const { frame, start, total } of this.calls.slice(1)) {
      if (start >= end && isMatch(frame)) [weight, end] = [weight + total, start + total];
    }
    return weight;
  }

  /**
   * @param {Call} call
   * @param {number} left
   * @param {number} width
   */
  #box(call, left, width) {
    const box = element("button", `flame ${call.frame.kind}`, call.frame.name);
    box.tabIndex = call === this.zoom ? 0 : -1;
    box.style.cssText =
      `top: ${call.depth * ROW_PIXELS}px; left: ${100 * left}%; width: ${100 * width}%; --hue: ${hue(call.frame.name)}`;
    box.addEventListener("click", () => this.onZoom(call));
    box.addEventListener("pointerenter", () => this.onPoint(call));
    box.addEventListener("focus", () => this.onPoint(call));
    box.addEventListener("keydown", event => this.#press(event, call));
    this.#boxes.set(call, box);
    return box;
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Call} call
   */
  #press(event, call) {
    const row = [...this.#boxes.keys()].filter(it => it.depth === call.depth).sort((a, b) => a.start - b.start);
    const next = {
      ArrowUp: call.caller,
      ArrowDown: call.callees.find(callee => this.#boxes.has(callee)),
      ArrowLeft: row[row.indexOf(call) - 1],
      ArrowRight: row[row.indexOf(call) + 1],
    }[event.key];
    if (!next) return;
    event.preventDefault();
    this.#boxes.get(next)?.focus();
  }
}
