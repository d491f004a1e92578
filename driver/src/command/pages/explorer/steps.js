// The table of steps, which can be sorted, and totalled by pass.

import { button, byId, clamp, element, grouped, prose } from "#pages/shared/dom.js";
import { failure, growth, steps, totalMilliseconds } from "#pages/explorer/record.js";

/**
 * @typedef {object} Entry A step, or all the runs of a pass.
 * @property {number[]} runs
 * @property {number} step The first of them.
 * @property {number | null} size After the last.
 * @property {number | null} change
 * @property {number} time
 */

/** Each column, with the direction in which it is sorted first. */
const COLUMNS = { step: 1, size: -1, change: 1, time: -1 };

/** @typedef {keyof typeof COLUMNS} Column */

const FORMS = { lambda: "Lambda IR, in terms", cps: "CPS, in terms", asm: "Machine code, in bytes" };

export class StepTable {
  /** @type {Column} */
  column = "step";
  isReversed = false;
  isTotalled = false;
  current = 0;
  /** @type {{ entry: Entry, row: HTMLElement }[]} */
  #rows = [];
  #headings = /** @type {Column[]} */ (Object.keys(COLUMNS)).map(column => {
    const sort = () => {
      this.arrange(column === this.column && !this.isReversed ? `-${column}` : column, this.isTotalled);
      this.onArrange();
    };
    return { column, cell: element("th", "", button("", sort, column)) };
  });
  #body = element("tbody", "");

  /**
   * @param {(step: number) => void} onChoose
   * @param {() => void} onArrange
   */
  constructor(onChoose, onArrange) {
    this.onChoose = onChoose;
    this.onArrange = onArrange;
    const head = element("thead", "", element("tr", "", ...this.#headings.map(heading => heading.cell)));
    byId("steps").append(element("table", "", head, this.#body));
    const totals = byId("totals", HTMLInputElement);
    totals.addEventListener("change", () => {
      this.arrange(this.order, totals.checked);
      onArrange();
    });
  }

  /** The column, after a minus sign if it is reversed. */
  get order() {
    return (this.isReversed ? "-" : "") + this.column;
  }

  /**
   * @param {string} order
   * @param {boolean} isTotalled
   */
  arrange(order, isTotalled) {
    this.isReversed = order.startsWith("-");
    this.column = this.#headings.find(({ column }) => column === order.replace("-", ""))?.column ?? "step";
    this.isTotalled = byId("totals", HTMLInputElement).checked = isTotalled;
    const direction = COLUMNS[this.column] * (this.isReversed ? -1 : 1);
    for (const { column, cell } of this.#headings) {
      cell.ariaSort = column !== this.column ? null : direction > 0 ? "ascending" : "descending";
    }

    const groups = Map.groupBy(steps.keys(), step => (isTotalled ? `${steps[step].form} ${steps[step].name}` : step));
    const entries = [...groups.values()].map(total);
    entries.sort((a, b) => direction * ((a[this.column] ?? 0) - (b[this.column] ?? 0)));
    const largest = Math.max(...steps.map(step => (step.form === "asm" ? 0 : (step.size ?? 0))));
    const slowest = Math.max(...entries.map(entry => entry.time));
    this.#rows = entries.map(entry => ({ entry, row: this.#row(entry, largest, slowest) }));
    this.#body.replaceChildren(...this.#rows.flatMap(({ entry, row }, at) => {
      const { form } = steps[entry.step];
      const startsForm = this.column === "step" && form !== steps[entries[at - 1]?.step]?.form;
      const heading = element("tr", "", Object.assign(element("th", "", FORMS[form]), { colSpan: 4 }));
      return startsForm ? [heading, row] : [row];
    }));
    this.highlight(this.current);
  }

  /** @param {number} step */
  highlight(step) {
    this.current = step;
    for (const { entry, row } of this.#rows) {
      row.ariaCurrent = String(entry.runs.includes(step));
      if (entry.runs.includes(step)) row.scrollIntoView({ block: "nearest" });
    }
  }

  /** Chooses the step that is this many rows further down. @param {number} distance */
  move(distance) {
    const at = this.#rows.findIndex(({ entry }) => entry.runs.includes(this.current));
    const next = clamp(at + distance, 0, this.#rows.length - 1);
    if (next !== at) this.onChoose(this.#rows[next].entry.step);
  }

  /** Chooses the next run of the current pass. */
  again() {
    const runs = this.#rows.find(({ entry }) => entry.runs.includes(this.current))?.entry.runs ?? [];
    this.onChoose(runs.find(step => step > this.current) ?? runs[0]);
  }

  /** @param {Entry} entry @param {number} largest @param {number} slowest */
  #row({ runs, step, size, change, time }, largest, slowest) {
    const { name, description, form } = steps[step];
    const hasFailed = failure !== null && runs.includes(steps.length - 1);
    const isIdle = runs.every(run => steps[run].changeCount === 0);
    const row = element("tr", `step ${hasFailed ? "failed" : isIdle ? "idle" : ""}`,
      element("td", "", name, element("small", "", hasFailed ? "failed" : runs.length > 1 ? `×${runs.length}` : "")),
      meter("size", size === null ? "" : grouped(size), form === "asm" ? 0 : (size ?? 0) / largest),
      element("td", !change ? "" : change < 0 ? "shrinks" : "grows", change ? signed(change) : ""),
      meter("time", share(time), time / slowest));
    row.title = `${description}\n${time.toFixed(1)} ms`;
    row.addEventListener("click", () => (runs.includes(this.current) ? this.again() : this.onChoose(step)));
    return row;
  }
}

/** @param {number[]} runs @returns {Entry} */
function total(runs) {
  const changes = runs.map(growth).filter(change => change !== null);
  return {
    runs,
    step: runs[0],
    size: steps[runs[runs.length - 1]].size,
    change: changes.length ? changes.reduce((sum, change) => sum + change) : null,
    time: runs.reduce((sum, run) => sum + steps[run].milliseconds, 0),
  };
}

/** @param {string} className @param {string} label @param {number} fraction */
function meter(className, label, fraction) {
  const cell = element("td", className, label);
  cell.style.setProperty("--share", `${100 * (fraction || 0)}%`);
  return cell;
}

/** @param {number} number */
function signed(number) {
  return (number < 0 ? "−" : "+") + grouped(Math.abs(number));
}

/** @param {number} milliseconds */
function share(milliseconds) {
  return `${((100 * milliseconds) / totalMilliseconds || 0).toFixed(1)}%`;
}

/** Fills in the heading of the code. @param {number} index */
export function describeStep(index) {
  const { name, description, form, size, milliseconds, counts, changeCount } = steps[index];
  const change = growth(index);
  const extent = `${grouped(size ?? 0)} ${form === "asm" ? "bytes" : "terms"}${change ? ` (${signed(change)})` : ""}`;
  const events = counts.map(([event, count]) => `${event}: ${grouped(count)}`);
  const isQuiet = changeCount === 0;
  const silence = change || events.length ? "No change in the code that is shown" : "No change";
  byId("name").textContent = name;
  byId("description").replaceChildren(...prose(description.charAt(0).toUpperCase() + description.slice(1)));
  byId("extent").textContent = size === null
    ? `failed${index ? "; this is its input" : ""}`
    : `${extent} · ${milliseconds.toFixed(1)} ms, ${share(milliseconds)} of the time`;
  byId("counts").textContent = [...(isQuiet ? [silence] : []), ...events].join(" · ");
}
