// What the panel lists: remarks, changes, decisions about a line, and the results of a search.

import { counted } from "#pages/shared/dom.js";
import { files, functions, isShown, origin, placeName, remarkPlace, samePlace, steps } from "#pages/explorer/record.js";

/**
 * @import { Place } from "#pages/shared/source.js"
 * @import { Rows } from "#pages/explorer/listing.js"
 *
 * @typedef {object} Entry
 * @property {string} label
 * @property {string} text
 * @property {boolean} [isCode] Otherwise it is prose, with code between backticks.
 * @property {number} [step] Choosing it goes to this step,
 * @property {Place | null} [place] and marks this line,
 * @property {number} [row] or goes to this row of the code.
 *
 * @typedef {{ entries: Entry[], note?: string, hidden?: number }} List
 */

/** @param {number} step @returns {List} */
export function remarks(step) {
  const { remarks, hiddenRemarks: hidden } = steps[step];
  const entries = remarks.map(remark => (
    { label: placeName(remark.place), text: remark.message, place: remarkPlace(remark) }));
  // The user's code comes before the library's.
  const rank = (/** @type {Entry} */ { place }) => Number(!place || files[place[0]].isLibrary);
  entries.sort((a, b) => rank(a) - rank(b));
  const note = hidden
    ? `Hidden: ${counted(hidden, "remark")} on the Basis Library. To see them, explore with \`--show-basis\`.`
    : entries.length ? "" : "This step has made no remarks.";
  return { entries, note, hidden };
}

/** @param {Rows} rows @returns {List} */
export function changes({ all, changes, isDiff, step }) {
  const entries = changes.map(({ row, removed, added }) => {
    const first = Math.min(row, all.length - 1);
    const { text = "", site = 0 } = all[isDiff && added ? row + removed : first] ?? {};
    const extent = [removed ? `−${removed}` : "", added ? `+${added}` : ""].join(" ");
    return { label: placeName(origin(site)), text: `${extent.trim()}  ${text.trim()}`, isCode: true, row: first };
  });
  const isCompared = steps[step].changeCount !== null;
  const note = isCompared ? "This step has changed none of the code that is shown." : "This step has no diff.";
  return { entries, note: entries.length ? "" : note };
}

/**
 * What every step has said about a line, and about the calls of the functions that it defines.
 * @param {Place | null} place
 * @returns {List}
 */
export function decisions(place) {
  if (!place) return { entries: [], note: "Mark a line, such as a function's definition, to see what was decided about it." };
  const all = steps.flatMap(({ name, remarks }, step) => remarks.flatMap(remark => {
    const isHere = samePlace(remark.place, place);
    if (!isHere && !samePlace(remark.callee, place)) return [];
    return [{ label: name, text: isHere ? remark.message : `At ${placeName(remark.place)}, ${remark.message}`, step }];
  }));
  // A pass that runs again often decides the same.
  const entries = [...Map.groupBy(all, entry => entry.text).values()].map(([first]) => first);
  const names = functions.filter(([, each]) => samePlace(each, place)).map(([name]) => `\`${name}\``);
  const subject = placeName(place) + (names.length ? `, which defines ${names.join(", ")}` : "");
  return { entries, note: `${entries.length ? "About" : "No step has made a remark about"} ${subject}.` };
}

/** Capitals in a query must match, and other letters match either way. @param {string} query */
export function searchPattern(query) {
  if (!query) return null;
  return new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), query === query.toLowerCase() ? "gi" : "g");
}

/**
 * The line that `:12`, `file.sml` or `file.sml:12` names, or else the functions, source and code that match.
 * @param {string} query
 * @param {number} fileInView
 * @param {Rows} rows
 * @returns {List}
 */
export function found(query, fileInView, rows) {
  const pattern = searchPattern(query);
  if (!pattern) return { entries: [], note: "Search for text or a function, or go to `:12` or `file.sml:12`." };
  const has = (/** @type {string} */ text) => text.search(pattern) >= 0;
  /** @param {Place} place @returns {Entry} */
  const line = place => ({ label: placeName(place), text: files[place[0]].lines?.[place[1] - 1] ?? "", isCode: true, place });

  const named = namedLines(query, fileInView);
  if (named.length) return { entries: named.map(line) };
  const isExact = (/** @type {string} */ name) => Number(`.${name}`.endsWith(`.${query}`));
  const defined = functions.filter(([name]) => has(name)).sort(([a], [b]) => isExact(b) - isExact(a));
  const written = files.flatMap(({ lines }, file) =>
    (lines ?? []).flatMap((text, at) => (has(text) ? [line([file, at + 1])] : [])));
  const compiled = rows.all.flatMap(({ text, line }, row) =>
    (has(text) ? [{ label: `${steps[rows.step].name}:${line + 1}`, text, isCode: true, row }] : []));
  return {
    entries: [
      ...defined.map(([name, place]) => ({ label: placeName(place), text: `The function \`${name}\``, place })),
      ...written,
      ...compiled,
    ],
    note: `${counted(defined.length, "function")}, ${counted(written.length, "line")} of source and `
      + `${counted(compiled.length, "line")} of this step's code.`,
  };
}

/** @param {string} query @param {number} fileInView @returns {Place[]} */
function namedLines(query, fileInView) {
  const [, name, line = "1"] = /^(.*?)(?::(\d+))?(?::\d+)?$/s.exec(query) ?? [];
  const isNamed = (/** @type {number} */ file) => files[file].path === name || files[file].path.endsWith(`/${name}`);
  const named = name ? [...files.keys()].filter(isNamed) : [fileInView];
  /** @type {Place[]} */
  const places = named.map(file => [file, Math.max(1, Math.min(Number(line), files[file].lines?.length ?? 0))]);
  return places.filter(isShown);
}
