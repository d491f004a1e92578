// The page of `flintc profile`. A small program's allocation is counted exactly, so the figures are fixed.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { openPage, writePage } from "./harness.js";

const FILES = {
  "lists.sml": `structure Lists = struct
  fun upTo 0 = []
    | upTo n = n :: upTo (n - 1)
end
`,
  "main.sml": `(* </script><b id="bold"> *)
fun many n = foldl Int.max 0 (Lists.upTo (3000 + n)) + 1
fun few n = foldl Int.max 0 (Lists.upTo (1000 + n)) + 1
val n = length (CommandLine.arguments ())
val () = OS.Process.exit (if many n > few n then OS.Process.success else OS.Process.failure)
`,
};

const address = writePage(FILES, ["flintc", "profile", "--allocation", "lists.sml", "main.sml"]);

/** @param {import("playwright-core").Page} page @param {string} name */
async function width(page, name) {
  return (await page.locator(".flame", { hasText: name }).first().boundingBox())?.width ?? NaN;
}

describe("the profile's page", () => {
  test("opens at the heaviest line, and its boxes are as wide as their weights", async test => {
    const page = await openPage(test, address);
    assert.equal(await page.textContent("#source .cursor .text"), "    | upTo n = n :: upTo (n - 1)");
    assert.equal(await page.getAttribute("#source .cursor .text", "data-note"), "93.8 KB");
    assert.match(await page.innerText("#rows tr"), /Lists\.upTo\s+lists\.sml:2/);
    assert.ok(Math.abs((await width(page, "many")) / (await width(page, "few")) - 3) < 0.01);
  });

  test("a click zooms and shows the source, the address keeps the view, and Escape zooms out", async test => {
    const page = await openPage(test, address);
    await page.click(".flame:text-is('few')");
    assert.equal(await width(page, "few"), await width(page, "all"));
    assert.equal(await page.locator(".flame:text-is('many')").count(), 0);
    assert.match((await page.textContent("#source .cursor .text")) ?? "", /^fun few/);
    assert.match(await page.innerText("#source"), /<\/script><b id="bold">/);

    await page.waitForURL(/zoom=\d+&file=main\.sml&line=3/);
    const shared = await openPage(test, page.url());
    assert.equal(await width(shared, "few"), await width(shared, "all"));
    await shared.keyboard.press("Escape");
    assert.equal(await shared.locator(".flame:text-is('many')").count(), 1);
  });

  test("the keys move among the boxes, and a search totals what it finds", async test => {
    const page = await openPage(test, address);
    await page.focus(".flame:text-is('all')");
    for (const key of ["ArrowDown", "ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key);
    assert.match(await page.innerText("#detail"), /^few .*23\.4 KB main\.sml:3$/);

    await page.keyboard.press("Escape");
    await page.keyboard.type("/upto");
    assert.equal(await page.locator(".flame.match").count(), 2);
    assert.equal(await page.innerText("#matched"), `${await page.innerText("#rows tr:not([hidden]) td")} matches`);
  });
});
