// The tabs under the source. Each has a list that can be stepped through.

import { button, byId, element, grouped, isSelecting, prose } from "#pages/shared/dom.js";

/** @import { Entry, List } from "#pages/explorer/lists.js" */

const TITLES = { remarks: "Remarks", changes: "Changes", decisions: "Decisions", found: "Found" };

/** @typedef {keyof typeof TITLES} Tab */

/** A longer list is shown a part at a time. */
const PAGE_ENTRIES = 200;

export class Panel {
  /** @type {Tab} */
  tab = "remarks";
  #page = 0;
  #tabs = new Map(/** @type {Tab[]} */ (Object.keys(TITLES)).map(tab => {
    const node = Object.assign(button("", () => this.open(tab)), { role: "tab", id: `tab-${tab}` });
    return [tab, { node, list: /** @type {List} */ ({ entries: [] }), position: -1 }];
  }));

  /** @param {(entry: Entry) => void} onChoose */
  constructor(onChoose) {
    this.onChoose = onChoose;
    byId("tabs").append(...[...this.#tabs.values()].map(tab => tab.node));
    byId("previous").addEventListener("click", () => this.move(this.tab, -1));
    byId("next").addEventListener("click", () => this.move(this.tab, 1));
    byId("panel").addEventListener("keydown", event => {
      const [down, right] = [{ ArrowUp: -1, ArrowDown: 1 }[event.key], { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
      const tabs = [...this.#tabs.keys()];
      if (event.altKey) return;
      if (down) this.move(this.tab, down);
      if (right) this.open(tabs[(tabs.indexOf(this.tab) + right + tabs.length) % tabs.length]);
      if (down || right) event.preventDefault();
    });
  }

  /** @param {Tab} tab @param {List} list */
  fill(tab, list) {
    Object.assign(this.#state(tab), { list, position: -1 });
    this.#label(tab);
    if (tab === this.tab) this.open(tab);
  }

  /** @param {Tab} tab */
  open(tab) {
    this.tab = tab;
    this.#tabs.forEach(({ node }, each) => (node.ariaSelected = String(each === tab)));
    this.#draw(Math.floor(Math.max(0, this.#state(tab).position) / PAGE_ENTRIES));
  }

  /**
   * Chooses the next or the previous entry of a list, going round at its ends.
   * @param {Tab} tab
   * @param {number} direction
   * @param {(entry: Entry) => number} [side] if it is given, the move starts from the reader's place:
   *   it is negative for the entries before that, and positive for those after
   */
  move(tab, direction, side) {
    const { list: { entries }, position } = this.#state(tab);
    if (!entries.length) return this.open(tab);
    const isAhead = (/** @type {Entry} */ entry, /** @type {number} */ at) =>
      direction * (side ? side(entry) : position < 0 ? 0 : at - position) > 0;
    const next = direction > 0 ? entries.findIndex(isAhead) : entries.findLastIndex(isAhead);
    this.#choose(tab, next >= 0 ? next : direction > 0 ? 0 : entries.length - 1);
  }

  /** @param {Tab} tab */
  #state(tab) {
    const state = this.#tabs.get(tab);
    if (!state) throw new Error(`there is no tab ${tab}`);
    return state;
  }

  /** @param {Tab} tab @param {number} position */
  #choose(tab, position) {
    const state = Object.assign(this.#state(tab), { position });
    this.#label(tab);
    this.open(tab);
    this.onChoose(state.list.entries[position]);
  }

  /** @param {Tab} tab */
  #label(tab) {
    const { node, list: { entries, hidden }, position } = this.#state(tab);
    const count = grouped(entries.length);
    const extent = position >= 0 ? `${grouped(position + 1)} of ${count}` : hidden ? `${count} + ${grouped(hidden)} hidden` : count;
    node.replaceChildren(TITLES[tab], element("b", "", extent));
  }

  /** @param {number} page */
  #draw(page) {
    const { list: { entries, note }, position } = this.#state(this.tab);
    const [start, end] = [page * PAGE_ENTRIES, (page + 1) * PAGE_ENTRIES];
    const nodes = entries.slice(start, end).map(({ label, text, isCode }, at) => {
      const node = element("div", "entry", Object.assign(element("span", "", label), { title: label }),
        isCode ? element("code", "", text) : element("span", "", ...prose(text)));
      node.ariaCurrent = String(start + at === position);
      node.addEventListener("click", () => isSelecting() || this.#choose(this.tab, start + at));
      return node;
    });
    /** @param {number} count @param {string} word @param {number} direction */
    const more = (count, word, direction) =>
      (count > 0 ? [button("", () => this.#draw(page + direction), `${grouped(count)} ${word}…`)] : []);
    const list = byId("entries");
    list.replaceChildren(...(note ? [element("p", "", ...prose(note))] : []),
      ...more(start, "earlier", -1), ...nodes, ...more(entries.length - end, "more", 1));
    if (position < 0 || page !== this.#page) list.scrollTop = 0;
    this.#page = page;
    nodes[position - start]?.scrollIntoView({ block: "nearest" });
  }
}
