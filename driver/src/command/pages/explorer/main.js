// The explorer: ties the panes to one step and one marked line, to the keys and to the address.

import { followAddress, setAddress } from "#pages/shared/address.js";
import { byId, clamp, counted, element } from "#pages/shared/dom.js";
import { SourceView } from "#pages/shared/source.js";
import { makeSplitter } from "#pages/shared/splitter.js";
import { CodeView } from "#pages/explorer/code.js";
import { Rows } from "#pages/explorer/listing.js";
import * as lists from "#pages/explorer/lists.js";
import { Panel } from "#pages/explorer/panel.js";
import {
  failure, files, functions, isShown, origin, remarkPlace, samePlace, steps, totalMilliseconds,
} from "#pages/explorer/record.js";
import { StepTable, describeStep } from "#pages/explorer/steps.js";

/** @import { Place } from "#pages/shared/source.js" */

const search = byId("search", HTMLInputElement);
const diff = byId("diff", HTMLInputElement);

let step = 0;
/** @type {Place | null} */
let marked = null;
/** The step's remarks, by the line that shows them. @type {Map<string, { message: string }[]>} */
let remarksByLine = new Map();

const table = new StepTable(next => {
  table.highlight(next);
  // While a key is held down, the steps that are passed over are not drawn.
  perform(() => next === table.current && showStep(next));
}, remember);
const panel = new Panel(entry => perform(() => choose(entry)));
const code = new CodeView(
  index => perform(() => pickRow(index)),
  place => perform(() => mark(place)));
const source = new SourceView({
  node: byId("source"),
  menu: byId("file", HTMLSelectElement),
  files,
  look: sourceLook,
  onPick: place => perform(() => pickLine(place)),
  onTurn: remember,
});

/** What has been asked for and is not done yet. */
let pending = Promise.resolve();
let pendingCount = 0;

/**
 * Does something once all earlier things are done, since a step has to be unpacked before it shows.
 * @param {() => unknown} action
 */
function perform(action) {
  pendingCount++;
  document.body.ariaBusy = "true";
  pending = pending.then(action).catch(reportError).then(() => {
    if (--pendingCount) return;
    remember();
    document.body.ariaBusy = "false";
  });
}

/** @param {number} next */
async function showStep(next) {
  table.highlight(next);
  const rows = await Rows.load(next, diff.checked);
  step = next;
  remarksByLine = Map.groupBy(steps[step].remarks, remark => String(remarkPlace(remark)));
  describeStep(step);
  code.show(rows);
  source.lines.refresh();
  panel.fill("remarks", lists.remarks(step));
  panel.fill("changes", lists.changes(rows));
  panel.fill("found", lists.found(search.value, source.file, rows));
  countMarked();
}

/** @param {Place} place */
function sourceLook(place) {
  const [first, ...others] = remarksByLine.get(String(place)) ?? [];
  const isFaulty = step === steps.length - 1 && samePlace(place, failure?.place ?? null);
  const classes = [samePlace(place, marked) && "marked", first && "remarked", isFaulty && "faulty"];
  return {
    className: classes.filter(Boolean).join(" "),
    note: first ? (others.length ? `(${others.length + 1}) ` : "") + first.message.replaceAll("`", "") : "",
  };
}

/** @param {Place | null} place */
function mark(place) {
  if (!samePlace(place, marked)) panel.fill("decisions", lists.decisions(place));
  marked = place;
  if (place) source.goTo(place);
  source.lines.refresh();
  code.mark(place);
  countMarked();
}

function countMarked() {
  const count = code.marked.filter(index => code.all[index].kind !== "removed").length;
  const outcome = count ? `${counted(count, "line")} of code` : "no code";
  byId("marked").textContent = marked ? `Line ${marked[1]} has ${outcome}` : "";
}

/** @param {Place} place */
function markAndReveal(place) {
  mark(place);
  code.revealMarked();
}

/** @param {Place} place */
function pickLine(place) {
  markAndReveal(place);
  if (functions.some(([, each]) => samePlace(each, place))) panel.open("decisions");
}

/** @param {number} index */
function pickRow(index) {
  code.goTo(index);
  mark(origin(code.all[index]?.site ?? 0));
}

/** @param {lists.Entry} entry */
async function choose(entry) {
  if (entry.step !== undefined) {
    await showStep(entry.step);
    code.revealMarked();
  }
  if (entry.place && isShown(entry.place)) markAndReveal(entry.place);
  if (entry.row !== undefined) pickRow(entry.row);
}

/** The row from which a move in the code starts. It lies between two if the cursor is out of view. */
function readingRow() {
  return code.lines.isInView(code.lines.cursor) ? code.lines.cursor : code.lines.top - 0.5;
}

/** @param {number} direction */
function nextMarked(direction) {
  const starts = code.marked.filter((index, at) => code.marked[at - 1] !== index - 1);
  if (direction < 0) starts.reverse();
  const from = readingRow();
  code.goTo(starts.find(index => direction * (index - from) > 0) ?? starts[0] ?? -1);
}

function find() {
  source.pattern = code.pattern = lists.searchPattern(search.value);
  source.lines.recolour();
  code.lines.recolour();
  if (code.rows) panel.fill("found", lists.found(search.value, source.file, code.rows));
  if (search.value) panel.open("found");
}

function remember() {
  setAddress({
    step,
    file: source.menu.length > 1 ? files[source.file].path : undefined,
    line: marked?.[0] === source.file ? marked[1] : undefined,
    code: code.lines.cursor < 0 ? undefined : code.all[code.lines.cursor].line + 1,
    diff: diff.checked ? undefined : "off",
    sort: table.order === "step" ? undefined : table.order,
    totals: table.isTotalled ? "on" : undefined,
    find: search.value || undefined,
  });
}

/** Whatever an address gets wrong is as if it were not there. @param {URLSearchParams} fields */
async function follow(fields) {
  const number = (/** @type {string} */ name) => Number.parseInt(fields.get(name) ?? "", 10);
  const named = steps.findIndex(({ name }) => name === fields.get("step"));
  const asked = named >= 0 ? named : number("step");
  const showsFailure = failure !== null && Number.isNaN(asked);
  diff.checked = fields.get("diff") !== "off";
  search.value = fields.get("find") ?? "";
  table.arrange(fields.get("sort") ?? "step", fields.has("totals"));
  await showStep(showsFailure ? steps.length - 1 : clamp(asked || 0, 0, steps.length - 1));

  const file = files.findIndex(({ path, lines }) => lines && path === fields.get("file"));
  source.open(file >= 0 ? file : mainFile());
  find();
  mark(null);
  code.goTo(-1);
  if (files[source.file]?.lines?.[number("line") - 1] !== undefined) {
    markAndReveal([source.file, number("line")]);
  } else if (showsFailure && failure?.place && isShown(failure.place)) {
    markAndReveal(failure.place);
  } else if (showsFailure) {
    panel.move("changes", 1);
  }
  const row = code.all.findIndex(({ kind, line }) => kind !== "removed" && line + 1 === number("code"));
  if (row >= 0) code.goTo(row);
}

/** The last of the user's files that is code. */
function mainFile() {
  const own = [...files.keys()].filter(file => !files[file].isLibrary);
  return own.findLast(file => !/\.(mlb|cm)$/i.test(files[file].path)) ?? own[0] ?? files.findIndex(file => file.lines);
}

/** @param {string} text */
function startSearch(text) {
  search.focus();
  if (text) search.value = text;
  else search.select();
}

/** These take a direction, which is backward for a capital. @type {Record<string, (direction: number) => unknown>} */
const MOVES = {
  n: direction => panel.move("changes", direction, ({ row = 0 }) => row - readingRow()),
  r: direction => panel.move("remarks", direction),
  w: direction => panel.move("decisions", direction),
  f: direction => panel.move("found", direction),
  m: nextMarked,
};

/** @type {Record<string, () => unknown>} */
const COMMANDS = {
  j: () => table.move(1),
  k: () => table.move(-1),
  "]": () => source.turn(1),
  "[": () => source.turn(-1),
  "/": () => startSearch(""),
  g: () => startSearch(":"),
  d: () => diff.click(),
  t: () => byId("totals").click(),
  1: () => byId("steps").focus(),
  2: () => byId("source").focus(),
  3: () => byId("entries").focus(),
  4: () => byId("code").focus(),
  "?": () => byId("keys").togglePopover(),
};

/** These work in the table of steps, and when nothing has the focus. @type {Record<string, () => unknown>} */
const STEP_COMMANDS = {
  ArrowDown: () => table.move(1),
  ArrowUp: () => table.move(-1),
  Home: () => table.move(-Infinity),
  End: () => table.move(Infinity),
  Enter: () => table.again(),
};

document.addEventListener("keydown", event => {
  const { key, target } = event;
  const isTyped = event.getModifierState("AltGraph") || !(event.altKey || event.ctrlKey || event.metaKey);
  if (!isTyped || event.defaultPrevented) return;
  if (target === search) {
    if (key === "Enter") perform(() => panel.move("found", event.shiftKey ? -1 : 1));
    if (key === "Escape" || (key === "Enter" && /:\d+$/.test(search.value))) byId("source").focus();
    return;
  }
  if (key === "Escape" && !byId("keys").matches(":popover-open")) return perform(() => mark(null));
  const move = MOVES[key.toLowerCase()];
  const isOnSteps = target === document.body || target === byId("steps");
  const command = COMMANDS[key] ?? (isOnSteps ? STEP_COMMANDS[key] : undefined);
  if (!move && !command) return;
  event.preventDefault();
  if (move) perform(() => move(event.shiftKey ? -1 : 1));
  else command?.();
});
search.addEventListener("input", () => perform(find));
diff.addEventListener("change", () => perform(() => showStep(table.current)));

const own = files.filter(file => !file.isLibrary);
byId("summary").textContent = [
  own.length === 1 ? own[0].path : counted(own.length, "file"),
  counted(own.reduce((sum, file) => sum + (file.lines?.length ?? 0), 0), "line"),
  `${counted(steps.length, "step")} in ${Math.round(totalMilliseconds)} ms`,
].join(" · ");
for (const name of new Set(functions.map(([name]) => name))) byId("functions").append(element("option", "", name));
if (failure) {
  byId("failure").hidden = false;
  byId("failure-title").textContent = `The compilation failed at ${steps[steps.length - 1].name}`;
  byId("failure-message").textContent = failure.message.trimEnd();
}
for (const bar of document.querySelectorAll(".splitter")) makeSplitter(/** @type {HTMLElement} */ (bar));
followAddress(fields => perform(() => follow(fields)));
