// The bar between two panes, which is dragged or moved by the arrow keys.

import { clamp } from "#pages/shared/dom.js";

const KEY_PIXELS = 24;
const SMALLEST_PANE = 80;

/**
 * Makes a `.splitter` resize the pane before it, at the cost of its other neighbour. They are all
 * children of one flex box.
 * @param {HTMLElement} bar
 */
export function makeSplitter(bar) {
  const [before, after] = [bar.previousElementSibling, bar.nextElementSibling];
  if (!(before instanceof HTMLElement && after instanceof HTMLElement && bar.parentElement)) {
    throw new Error("a splitter stands between two panes");
  }
  const isUpright = getComputedStyle(bar.parentElement).flexDirection === "row";
  const panes = [...bar.parentElement.children].filter(child => !child.matches(".splitter"));
  /** @param {Element} pane */
  const size = pane => pane.getBoundingClientRect()[isUpright ? "width" : "height"];
  const announce = () => {
    bar.ariaValueNow = String(Math.round((100 * size(before)) / (size(before) + size(after))));
  };

  /** Sizes become shares, so that they last when the window changes. @param {number} pixels */
  const move = pixels => {
    const shift = clamp(pixels, SMALLEST_PANE - size(before), size(after) - SMALLEST_PANE);
    const sizes = panes.map(pane => size(pane) + (pane === before ? shift : pane === after ? -shift : 0));
    panes.forEach((pane, at) => (/** @type {HTMLElement} */ (pane).style.flex = `${sizes[at]} 1 0`));
    announce();
  };

  Object.assign(bar, { role: "separator", tabIndex: 0, ariaOrientation: isUpright ? "vertical" : "horizontal" });
  announce();
  bar.addEventListener("pointerdown", event => {
    event.preventDefault();
    bar.setPointerCapture(event.pointerId);
  });
  bar.addEventListener("pointermove", event => {
    if (!bar.hasPointerCapture(event.pointerId)) return;
    const { left, top } = bar.getBoundingClientRect();
    move(isUpright ? event.clientX - left : event.clientY - top);
  });
  bar.addEventListener("keydown", event => {
    const direction = (isUpright ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"]).indexOf(event.key);
    if (direction < 0) return;
    event.preventDefault();
    move(direction ? KEY_PIXELS : -KEY_PIXELS);
  });
}
