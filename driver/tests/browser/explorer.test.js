// The everyday jobs of `flintc explore`, done with the mouse and the keys.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { describe, test } from "node:test";
import { openPage, repositoryFile, writePage } from "./harness.js";

/** @import { TestContext } from "node:test" */

const QUEENS = { "queens.sml": repositoryFile("examples/queens.sml") };
const HALVES = { "halves.sml": repositoryFile("docs/toolkit.md").split("file=halves.sml\n")[1].split("```")[0] };
const TWO_FILES = {
  "lib/first.sml": "(* One. *)\n\nfun triple n = n * 3\n",
  "second.sml": "val n = length (CommandLine.arguments ())\nval () = print (Int.toString (triple n) ^ \"</script><b id='bold'>\")\n",
};

// These tests know the first steps by their numbers, and the functions of the source by their names.
const UNFUSED = ["flintc", "explore", "--disable-pass=fuse"];

const queens = writePage(QUEENS, [...UNFUSED, "queens.sml"]);

/** A reader of one page. Each action waits until the page has obeyed it. */
class Reader {
  /** @param {import("playwright-core").Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {TestContext} test @param {string} address */
  static async open(test, address) {
    const reader = new Reader(await openPage(test, address));
    await reader.settle();
    return reader;
  }

  async settle() {
    await this.page.waitForSelector("body[aria-busy=false]");
  }

  /** @param {string[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key).then(() => this.settle());
  }

  /** @param {string} text */
  async type(text) {
    await this.page.keyboard.type(text).then(() => this.settle());
  }

  /** @param {string} selector @param {string | RegExp} [hasText] */
  async click(selector, hasText) {
    await this.page.locator(selector, { hasText }).first().click({ position: { x: 20, y: 8 } });
    await this.settle();
  }

  /** @param {string} fields */
  async visit(fields) {
    await this.page.evaluate(hash => new Promise(done => {
      addEventListener("hashchange", done, { once: true });
      location.hash = hash;
    }), fields);
    await this.settle();
  }

  /** @param {RegExp} pattern */
  async expectAddress(pattern) {
    await this.page.waitForFunction(pattern => pattern.test(location.hash), pattern);
  }

  /** @param {string} selector */
  async texts(selector) {
    return (await this.page.locator(selector).allTextContents()).map(text => text.trim());
  }

  /** @param {string} selector */
  async text(selector) {
    return (await this.texts(selector)).join("\n");
  }

  /** The rows of a pane that can be seen. @param {string} pane @param {string} [kind] */
  inView(pane, kind = ".row") {
    return this.page.locator(pane).evaluate((node, kind) => {
      const { top, bottom } = node.getBoundingClientRect();
      const isSeen = (/** @type {DOMRect} */ box) => box.top >= top - 1 && box.bottom <= bottom + 1;
      return [...node.querySelectorAll(kind)].filter(row => isSeen(row.getBoundingClientRect())).map(row => row.textContent.trim());
    }, kind);
  }

  async markedLine() {
    return Number(await this.page.locator("#source .marked").getAttribute("data-gutter"));
  }

  /** @param {string} selector */
  async box(selector) {
    return (await this.page.locator(selector).first().boundingBox()) ?? assert.fail(`${selector} is not shown`);
  }

  async copy() {
    await this.press("Control+c");
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}

describe("the explorer follows a line", () => {
  test("through every step to machine code, and back", async t => {
    const reader = await Reader.open(t, queens);
    await reader.click("#source .row", "other <> column");
    assert.match(await reader.text("#code .marked"), /^if eq\[int\]\(other, column\)/);
    for (let left = (await reader.texts(".step")).length - 1; left > 0; left--) {
      await reader.press("j");
      assert.equal(await reader.markedLine(), 11);
      assert.notDeepEqual(await reader.inView("#code", ".marked"), [], await reader.text("#name"));
    }
    assert.equal(await reader.text("#name"), "asm");
    await reader.click("#source .row", "val size");
    await reader.visit("step=asm&line=11");
    const comparison = reader.page.locator("#code .marked", { hasText: "cmp" }).first();
    const gutter = await comparison.getAttribute("data-gutter");
    await reader.press("Escape");
    assert.deepEqual(await reader.texts(".row.marked"), []);
    await reader.click(`#code [data-gutter="${gutter}"]`);
    assert.equal(await reader.markedLine(), 11);
    assert.match(await reader.text("#origin"), /^From\s*queens.sml:11\s*in\s*isSafe.check.*inlined at/);
  });

  test("to the comparison in CPS, which is not credited to the function's first line", async t => {
    const reader = await Reader.open(t, `${queens}#step=convert&line=9`);
    await reader.click("#code .row", /if other(\.\d+)? ==/);
    assert.equal(await reader.markedLine(), 11);
  });
});

describe("the explorer shows a failure", () => {
  test("at the wrong pass, in code that was inlined into the Basis", async t => {
    const reader = await Reader.open(t, writePage(HALVES, ["faulty-flintc", "explore", "halves.sml", "--validate"], 101));
    assert.equal(await reader.text("#failure-title"), "The compilation failed at halve");
    assert.match(await reader.text("#failure-message"), /changed what the program does[^]*halves.sml:2:23/);
    assert.match(await reader.text(".step.failed[aria-current=true]"), /^halve/);
    assert.equal(await reader.markedLine(), 2);
    assert.match(String(await reader.inView("#code", ".removed.marked")), /quot\[int\]\(difference, 2\)/);
    assert.match(String(await reader.inView("#code", ".added.marked")), /sar\[int\]\(difference, 1\)/);
    assert.match(await reader.text("#origin"), /inlined at.*List\.app/);
  });

  test("of the front end, at its line", async t => {
    const files = { ...TWO_FILES, "lib/first.sml": "\nfun triple n = n * \"3\"\n" };
    const reader = await Reader.open(t, writePage(files, ["flintc", "explore", ...Object.keys(files)], 1));
    assert.equal(await reader.text("#failure-title"), "The compilation failed at lower");
    assert.match(await reader.text("#failure-message"), /lib\/first.sml:2:/);
    assert.deepEqual(await reader.texts("#source .faulty"), ["fun triple n = n * \"3\""]);
    await reader.press("j", "n", "r", "m", "d", "4", "ArrowDown");
  });

  test("of a step that makes no program, with its input", async t => {
    const files = { "a.sml": "val f = _import \"no_such_function\" : int -> int;\nval _ = f 1\n" };
    const command = ["flintc", "explore", "a.sml", "--default-ann", "allowFFI true", "--static"];
    const reader = await Reader.open(t, writePage(files, command, 1));
    assert.equal(await reader.text("#name"), "link");
    assert.match(await reader.text("#failure-message"), /no_such_function/);
    assert.match(await reader.text("#code"), /call.*no_such_function/);
  });
});

describe("the explorer finds", () => {
  test("text, a function and a line", async t => {
    const reader = await Reader.open(t, queens);
    await reader.type("/sub_checked");
    assert.match(await reader.text("#entries p"), /^0 functions, 0 lines of source and [1-9]\d* lines? of this step's code/);
    await reader.press("Enter");
    assert.deepEqual(await reader.texts("#code .cursor .found"), ["sub_checked"]);
    assert.equal(await reader.markedLine(), 11);

    await reader.press("Escape");
    await reader.type("/placements");
    await reader.press("Enter");
    assert.deepEqual([await reader.markedLine(), await reader.text("#entries [aria-current=true] code")], [18, "placements"]);
    await reader.press("Enter", "Enter", "Enter");
    assert.equal(await reader.markedLine(), 23);
    await reader.press("Shift+Enter");
    assert.equal(await reader.markedLine(), 19);
    assert.match(await reader.text("#tab-found b"), /^3 of \d+$/);

    await reader.press("Escape");
    await reader.type("g21");
    await reader.press("Enter", "ArrowDown");
    assert.equal(await reader.markedLine(), 22);

    await reader.type("/Q\" else");
    await reader.press("Enter");
    const [pane, match] = [await reader.box("#source"), await reader.box("#source .found")];
    assert.ok(match.x > pane.x && match.x < pane.x + pane.width, "the match is scrolled into view");
  });

  test("each remark and each change in turn", async t => {
    const reader = await Reader.open(t, `${queens}#step=inline`);
    const remarks = await reader.texts(".entry > :first-child");
    assert.match(await reader.text("#tab-remarks"), new RegExp(`^Remarks${remarks.length} `));
    for (const [at, label] of remarks.entries()) {
      await reader.press("r");
      assert.equal(`queens.sml:${await reader.markedLine()}`, label);
      assert.equal(await reader.text("#tab-remarks b"), `${at + 1} of ${remarks.length}`);
    }

    await reader.press("4", "Home");
    const count = Number(await reader.text("#tab-changes b"));
    assert.ok(count > 2);
    for (const [key, position] of [["n", 1], ["n", 2], ["Shift+N", 1], ["Shift+N", count]]) {
      await reader.press(String(key));
      assert.equal(await reader.text("#tab-changes b"), `${position} of ${count}`);
      assert.equal((await reader.inView("#code", ".cursor:is(.added, .removed)")).length, 1);
    }
  });

  test("what was decided about a function, at its definition", async t => {
    const reader = await Reader.open(t, queens);
    await reader.click("#source .row", "fun check");
    const decisions = await reader.text(".entry");
    assert.match(decisions, /^flattenisSafe.check takes .* as 2 values$/m);
    assert.match(decisions, /^inlineAt queens.sml:13, isSafe.check .* is not inlined: it is recursive$/m);
    await reader.click(".entry", "becomes a continuation");
    assert.equal(await reader.text("#name"), "convert");
  });

  test("remarks on the Basis, which are counted until they are asked for", async t => {
    const plain = await Reader.open(t, `${queens}#step=derive`);
    const hidden = Number(/^Hidden: (\d+) remarks .*--show-basis/.exec(await plain.text("#entries"))?.[1]);
    const shown = (await plain.texts(".entry")).length;
    const address = writePage(QUEENS, ["flintc", "explore", "queens.sml", "--show-basis"]);
    const reader = await Reader.open(t, `${address}#step=derive`);
    assert.equal((await reader.texts(".entry")).length, shown + hidden);
    await reader.click(".entry", "List.map ");
    assert.equal(await reader.text("#file :checked"), "<basis>/list/list.sml");
    assert.match(await reader.text("#source .marked"), /fun map/);
  });
});

describe("the explorer's steps", () => {
  /** @param {Reader} reader */
  async function table(reader) {
    const cells = await reader.texts(".step td");
    const number = (/** @type {string} */ text) => Number(text.replace("−", "-").replace(/[,%]/g, ""));
    return Array.from({ length: cells.length / 4 }, (_, row) => {
      const [size, change, time] = cells.slice(4 * row + 1, 4 * row + 4).map(number);
      return { name: cells[4 * row], size, change, time };
    });
  }

  test("say what they do, how they change the size, and their share of the time", async t => {
    const reader = await Reader.open(t, `${queens}#step=1`);
    const rows = await table(reader);
    assert.equal(rows[1].change, rows[1].size - rows[0].size);
    assert.ok(Math.abs(rows.reduce((sum, row) => sum + row.time, 0) - 100) < 0.05 * rows.length);
    assert.match(await reader.text("#extent"), new RegExp(`terms \\(−${-rows[1].change}\\).*${rows[1].time.toFixed(1)}% of the time`));
    const descriptions = await reader.page.locator(".step").evaluateAll(steps => steps.map(step => step.getAttribute("title")));
    assert.deepEqual(descriptions.filter(title => !/^\w.* .*\n/.test(title ?? "")), []);
    assert.equal((await reader.text("#description")).toLowerCase(), descriptions[1]?.split("\n")[0].toLowerCase().replaceAll("`", ""));
  });

  test("are sorted, and totalled by pass", async t => {
    const reader = await Reader.open(t, queens);
    const rows = await table(reader);
    await reader.click("th button", "time");
    assert.deepEqual((await table(reader)).map(row => row.time), rows.map(row => row.time).sort((a, b) => b - a));
    await reader.click("th button", "change");
    assert.deepEqual((await table(reader)).map(row => row.change), rows.map(row => row.change).sort((a, b) => a - b));
    await reader.press("t");
    const runs = rows.filter(row => row.name === "lcontract");
    const [first] = await table(reader);
    assert.deepEqual([first.name, first.change], [`lcontract×${runs.length}`, runs.reduce((sum, run) => sum + run.change, 0)]);
    await reader.expectAddress(/sort=change&totals=on/);
  });
});

describe("the explorer's panes", () => {
  test("work by keyboard", async t => {
    const reader = await Reader.open(t, queens);
    await reader.press("ArrowDown", "ArrowDown");
    assert.equal(await reader.text("#name"), "derive");
    await reader.press("2", "End", "ArrowUp", "ArrowUp");
    assert.deepEqual([await reader.markedLine(), await reader.text("#name")], [23, "derive"]);
    await reader.press("1", "End", "4", "m");
    assert.equal(await reader.text("#name"), "asm");
    assert.equal((await reader.inView("#code", ".cursor:is(.marked, .inlined)")).length, 1);
    await reader.press("w", "3", "ArrowLeft");
    assert.match(await reader.text("[role=tab][aria-selected=true]"), /^Changes/);
    await reader.press("?");
    assert.ok(await reader.page.isVisible("#keys"));
  });

  test("let text be selected and copied, without its numbers and notes", async t => {
    const reader = await Reader.open(t, `${queens}#step=inline`);
    const lines = QUEENS["queens.sml"].split("\n");
    const [from, to] = [await reader.box("#source [data-gutter='12'] .text"), await reader.box("#source [data-gutter='14'] .text")];
    await reader.page.mouse.move(from.x + 1, from.y + 6);
    await reader.page.mouse.down();
    await reader.page.mouse.move(to.x + to.width + 20, to.y + 6, { steps: 3 });
    await reader.page.mouse.up();
    assert.equal((await reader.copy()).trimEnd(), lines.slice(11, 14).join("\n"));
    await reader.press("Home", "Shift+ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown");
    assert.equal((await reader.copy()).trimEnd(), lines.slice(0, 4).join("\n"));

    await reader.visit("step=asm");
    await reader.press("4", "Control+a");
    const whole = await reader.copy();
    await reader.press("End");
    const count = Number.parseInt((await reader.page.getAttribute("#code .cursor", "data-gutter")) ?? "", 10);
    assert.equal(whole.trimEnd().split("\n").length, count);
    assert.ok(whole.trimEnd().endsWith((await reader.copy()).trimEnd()));
  });

  test("are resized by the mouse and by the keys", async t => {
    const reader = await Reader.open(t, queens);
    const [bar, source] = [await reader.box("#middle + .splitter"), await reader.box("#source")];
    await reader.page.mouse.move(bar.x, 300);
    await reader.page.mouse.down();
    await reader.page.mouse.move(bar.x - 150, 300);
    await reader.page.mouse.up();
    await reader.page.focus("#middle > .splitter");
    await reader.press("ArrowUp", "ArrowUp");
    const { width, height } = await reader.box("#source");
    assert.deepEqual([source.width - width, source.height - height].map(Math.round), [150, 48]);
  });

  test("keep the reader's place from step to step", async t => {
    const reader = await Reader.open(t, `${queens}#step=flatten&line=11`);
    await reader.click("#code .row", "abs_checked");
    const { y } = await reader.box("#code .cursor");
    for (const key of ["j", "j", "j", "d", "k", "k", "d"]) {
      await reader.press(key);
      assert.match(await reader.text("#code .cursor"), /abs_checked/);
      assert.equal((await reader.box("#code .cursor")).y, y);
    }

    await reader.visit("step=convert&diff=off&line=11");
    await reader.press("Escape");
    await reader.page.locator("#code").evaluate(node => (node.scrollTop += 18 * 200));
    const shapes = async () => (await reader.inView("#code")).map(text => text.replace(/[.\d]/g, ""));
    const before = await shapes();
    await reader.press("j");
    assert.ok((await shapes()).filter(shape => before.includes(shape)).length > before.length / 2);
  });

  test("follow the address and are followed by it, across files", async t => {
    const reader = await Reader.open(t, writePage(TWO_FILES, [...UNFUSED, ...Object.keys(TWO_FILES)]));
    assert.equal(await reader.text("#file :checked"), "second.sml");
    await reader.click("#source .row", "</script><b id='bold'>");
    await reader.expectAddress(/^#step=0&file=second.sml&line=2\b/);
    await reader.click("#code .row", "mul_checked");
    assert.equal(await reader.text("#file :checked"), "lib/first.sml");
    await reader.expectAddress(/^#step=0&file=lib\/first.sml&line=3\b/);

    await reader.visit("step=2&file=second.sml&line=1");
    assert.deepEqual([await reader.text("#name"), await reader.text("#file :checked"), await reader.markedLine()], ["derive", "second.sml", 1]);
    await reader.page.goBack();
    await reader.page.waitForSelector("#source .marked[data-gutter='3']");
    await reader.page.reload();
    await reader.settle();
    assert.match(await reader.text("#code .cursor"), /mul_checked/);

    await reader.page.selectOption("#file", { label: "second.sml" });
    assert.match(await reader.text("#source"), /^val n/);
    await reader.press("]");
    assert.match(await reader.text("#source"), /^\(\* One/);
    await reader.type("/second.sml:2");
    await reader.press("Enter");
    assert.deepEqual([await reader.text("#file :checked"), await reader.markedLine()], ["second.sml", 2]);
    await reader.visit("step=999&file=none&line=-4&code=x&sort=y");
    assert.equal(await reader.text("#name"), "asm");
  });
});

describe("the explorer's line numbers", () => {
  test("are those of the source when IR text brings only excerpts of it", async t => {
    const text = `let a = sys.write_string(1, "hi", 0, 2)  ;@1
return
;@1 = user "far.sml" 40:1-40:11 "print \\"hi\\""
`;
    const reader = await Reader.open(t, writePage({ "a.flint": text }, ["flintc", "explore", "a.flint"]));
    await reader.click("#code .row", "write_string");
    assert.deepEqual([await reader.markedLine(), await reader.text("#source .marked")], [40, 'print "hi"']);
  });
});

describe("the explorer's diffs", () => {
  test("leave out lines that are only renumbered or indented", async t => {
    const files = { "a.sml": `
      fun mix a b c = if a < b then (a + b) * (b + c) * (c + a) else mix (a - 1) b c + 1
      val () = print (Int.toString (mix (length (CommandLine.arguments ())) 2 3))` };
    const reader = await Reader.open(t, `${writePage(files, ["flintc", "explore", "a.sml"])}#step=uncurry&line=2`);
    assert.match(await reader.text("#code .added"), /fn mix\S*\(a: int, b: int, c: int\)/);
    assert.match(await reader.text("#code .row"), /mul_checked/);
    assert.doesNotMatch(await reader.text("#code :is(.added, .removed)"), /mul_checked|sub_checked/);
  });

  test("tell code that has moved from code that is new", async t => {
    const reader = await Reader.open(t, `${queens}#step=lcontract&line=11`);
    assert.match(await reader.text("#code .added.moved"), /fn extend\.lambda/);
    assert.match(await reader.text("#code .added:not(.moved)"), /if eq\[int\]\(other, x\)/);
  });

  test("of 7,000 lines make a small page, of which little is drawn", async t => {
    const definition = (/** @type {number} */ n) => `fun f${n} [] total = total
  | f${n} (x :: rest) total =
      let val next = ${n ? `f${n - 1} rest x` : "x"}
      in if next > ${n} then f${n} rest (total + next)
         else f${n} rest total
      end

`;
    const last = "val () = print (Int.toString (f999 (map size (CommandLine.arguments ())) 0))\n";
    const files = { "long.sml": Array.from({ length: 1000 }, (_, n) => definition(n)).join("") + last };
    const address = writePage(files, ["flintc", "explore", "long.sml"]);
    assert.ok(statSync(new URL(address)).size < 5e6);
    const reader = await Reader.open(t, `${address}#step=asm&line=6990`);
    assert.notDeepEqual(await reader.inView("#code", ".marked"), []);
    assert.ok((await reader.page.locator(".row").count()) < 1000);
  });
});
