// Ties the flame graph, the table of functions and the source together: choosing a function in
// either of the first two shows its heaviest line.

import { FlameGraph } from "#pages/profiler/flames.js";
import { amount, profile, share, spelled } from "#pages/profiler/profile.js";
import { followAddress, setAddress } from "#pages/shared/address.js";
import { byId, element } from "#pages/shared/dom.js";
import { SourceView } from "#pages/shared/source.js";
import { makeSplitter } from "#pages/shared/splitter.js";

/** @import { Call } from "#pages/profiler/flames.js" */
/** @import { Frame } from "#pages/profiler/profile.js" */
/** @import { Place } from "#pages/shared/source.js" */

const { files, frames } = profile;
const search = byId("search", HTMLInputElement);
const rows = new Map(frames.map(frame => [frame, row(frame)]));
const heaviestLine = files.flatMap(file => Object.values(file.weights)).reduce((most, [own]) => Math.max(most, own), 1);

/** @type {Frame | undefined} */
let chosen;

const flames = new FlameGraph({ node: byId("flames"), onPoint: describe, onZoom: zoom });

const source = new SourceView({
  node: byId("source"),
  menu: byId("file", HTMLSelectElement),
  files,
  look: sourceLook,
  onPick: refresh,
  onTurn: refresh,
});

/** @param {Place} place */
function sourceLook([file, line]) {
  const [own, total] = files[file].weights[line] ?? [0, 0];
  const column = (/** @type {number} */ weight) => (weight ? share(weight) : "").padStart(7);
  const gutter = column(own) + column(total) + String(line).padStart(6);
  return { gutter, heat: Math.sqrt(own / heaviestLine), note: own ? amount(own) : "" };
}

/** @param {Frame} frame */
function row(frame) {
  const shares = [frame.own, frame.total].map(weight => {
    const cell = Object.assign(element("td", "share", share(weight)), { title: amount(weight) });
    cell.style.setProperty("--share", share(weight));
    return cell;
  });
  const name = element("td", "", element("button", "", frame.name));
  const shortPlace = spelled(frame.place).replace(/.*\//, "");
  const node = element("tr", "", ...shares, name, element("td", "faint", shortPlace));
  node.title = `${frame.name} ${spelled(frame.place)}`;
  node.addEventListener("click", () => choose(frame));
  return node;
}

/** @param {"own" | "total"} order */
function sortRows(order) {
  for (const column of ["own", "total"]) byId(`by-${column}`).ariaSort = column === order ? "descending" : null;
  const sorted = [...rows].sort(([one], [other]) => other[order] - one[order]);
  sorted.forEach(([, node]) => byId("rows").append(node));
}

/** @param {Call} call */
function describe({ frame, total }) {
  byId("detail").replaceChildren(
    element("code", "", frame.name), ` ${share(total)}, ${amount(total)} `, element("span", "faint", spelled(frame.place)));
}

/** @param {Call} call */
function zoom(call) {
  flames.show(call);
  describe(call);
  choose(call.frame);
}

/** @param {Frame} frame */
function choose(frame) {
  chosen = frame;
  if (frame.heaviest) source.goTo(frame.heaviest);
  rows.get(frame)?.scrollIntoView({ block: "nearest" });
  refresh();
}

function refresh() {
  const wanted = search.value.trim().toLowerCase();
  const isMatch = (/** @type {Frame} */ frame) => wanted !== "" && frame.name.toLowerCase().includes(wanted);
  flames.mark(chosen, isMatch);
  rows.forEach((node, frame) => {
    node.ariaCurrent = String(frame === chosen);
    node.hidden = wanted !== "" && !isMatch(frame);
  });
  byId("matched").textContent = wanted ? `${share(flames.weightOf(isMatch))} matches` : "";
  setAddress({
    zoom: flames.zoom.number || undefined,
    file: source.menu.length > 1 ? files[source.file]?.path : undefined,
    line: source.lines.cursor + 1 || undefined,
    search: search.value || undefined,
  });
}

/** @param {URLSearchParams} fields */
function restore(fields) {
  const call = flames.calls[Number(fields.get("zoom"))] ?? flames.calls[0];
  search.value = fields.get("search") ?? "";
  flames.show(call);
  describe(call);
  chosen = call.number ? call.frame : frames.find(frame => frame.heaviest);
  source.open(files.findIndex(file => file.lines));
  if (chosen?.heaviest) source.goTo(chosen.heaviest);
  source.open(files.findIndex(file => file.path === fields.get("file")));
  const line = Number(fields.get("line"));
  if (files[source.file]?.lines?.[line - 1] !== undefined) source.goTo([source.file, line]);
  refresh();
}

byId("summary").textContent = `${profile.program}, ${profile.summary}`;
document.querySelectorAll("div.splitter").forEach(bar => makeSplitter(/** @type {HTMLElement} */ (bar)));
byId("by-own").addEventListener("click", () => sortRows("own"));
byId("by-total").addEventListener("click", () => sortRows("total"));
search.addEventListener("input", refresh);
addEventListener("keydown", event => {
  if (event.target === search) return;
  if (event.key === "Escape") zoom(flames.calls[0]);
  if (event.key !== "/") return;
  event.preventDefault();
  search.focus();
});
sortRows("own");
followAddress(restore);
