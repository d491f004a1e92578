// Colours for SML, the two IRs and machine code.

import { element } from "#pages/shared/dom.js";

/** @typedef {[start: number, end: number, className: string]} Stretch */

/** A longer line is data, and is not worth colouring. */
const LONGEST_COLOURED = 2000;

const STRING = String.raw`(?<string>"(?:[^"\\]|\\.)*")`;
const NUMBER = String.raw`(?<number>(?<![\w'.#$])\d[\w.]*)`;

/** @param {string} words */
const keywords = words => String.raw`(?<keyword>(?<![\w'.@])(?:${words.split(/\s+/).join("|")})(?![\w'.#]))`;

/** @param {string[]} kinds */
const scanner = (...kinds) => new RegExp(kinds.join("|"), "g");

const SML = scanner(
  String.raw`(?<comment>\(\*)`, STRING, NUMBER,
  keywords(`abstype and andalso as case datatype do else end eqtype exception fn fun functor handle if in
    include infix infixr let local nonfix of op open orelse raise rec sharing sig signature struct structure
    then type val where while with withtype`));

const NOTATIONS = {
  lambda: scanner(
    STRING, "(?<comment>;.*)", NUMBER,
    keywords("and data do else fn handle if inline let noinline raise return switch tfn then try type unreachable")),
  cps: scanner(
    STRING, "(?<comment>;.*)", String.raw`(?<label>\bk\d+\b)`, NUMBER,
    keywords(`allocate call checked chunk closure cold else free function handle if jump load overflow raise
      return select static store switch tail then to unreachable`)),
  asm: scanner(
    "(?<comment>;.*)", String.raw`(?<label>\.L\d+|^\S+(?=:))`, String.raw`(?<keyword>(?<=^ {4})\w+)`, NUMBER),
};

/** @typedef {keyof typeof NOTATIONS} Notation */

/** @param {RegExpExecArray} match @returns {Stretch} */
function stretch(match) {
  const [kind] = Object.entries(match.groups ?? {}).find(([, text]) => text !== undefined) ?? [""];
  return [match.index, match.index + match[0].length, kind];
}

/**
 * @param {string} line
 * @param {Notation} notation
 */
export function codeColours(line, notation) {
  return line.length > LONGEST_COLOURED ? [] : [...line.matchAll(NOTATIONS[notation])].map(stretch);
}

/**
 * The colours of each line of a file. Comments nest and span lines, so it is scanned whole.
 * @param {string[]} lines
 */
export function smlColours(lines) {
  const bracket = /\(\*|\*\)/g;
  let depth = 0;
  return lines.map(line => {
    /** @type {Stretch[]} */
    const colours = [];
    for (let at = 0; at < line.length; ) {
      const pattern = depth ? bracket : SML;
      pattern.lastIndex = at;
      const match = pattern.exec(line);
      const end = match ? pattern.lastIndex : line.length;
      if (depth) colours.push([at, end, "comment"]);
      else if (match) colours.push(stretch(match));
      if (match?.[0] === "(*") depth++;
      else if (match?.[0] === "*)") depth--;
      at = end;
    }
    return line.length > LONGEST_COLOURED ? [] : colours;
  });
}

/**
 * Where `pattern`, which is global, matches.
 * @param {string} line
 * @param {RegExp | null} pattern
 * @returns {Stretch[]}
 */
export function matches(line, pattern) {
  const found = pattern ? [...line.slice(0, LONGEST_COLOURED).matchAll(pattern)] : [];
  return found.map(match => [match.index, match.index + match[0].length, "found"]);
}

/**
 * The line in pieces, each with the classes of all the stretches that cover it.
 * @param {string} line
 * @param {Stretch[]} stretches
 */
export function painted(line, stretches) {
  const ends = stretches.flatMap(([start, end]) => [start, end]);
  const cuts = [...new Set([0, line.length, ...ends])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, at) => {
    const classes = stretches.filter(each => each[0] < end && end <= each[1]).map(each => each[2]);
    const text = line.slice(cuts[at], end);
    return classes.length ? element("span", classes.join(" "), text) : text;
  });
}
