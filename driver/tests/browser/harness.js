// Has flintc write a page, and opens it in headless Chromium.
//
// The commands are those in `target/debug`, or in `$FLINT_BINARIES`. The browser is `chromium` on the
// path, or `$CHROMIUM`.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const ROOT = resolve(import.meta.dirname, "../../..");
const BINARIES = process.env.FLINT_BINARIES ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug");

const scratch = mkdtempSync(join(tmpdir(), "flintc-pages-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu"],
});
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** @param {string} path from the root of the repository */
export function repositoryFile(path) {
  return readFileSync(join(ROOT, path), "utf8");
}

/**
 * Runs a command among some files, with `-o PAGE` after its first argument, and gives the page's address.
 * @param {Record<string, string>} files
 * @param {string[]} command such as `["flintc", "explore", "a.sml"]`
 * @param {number} status that it should exit with
 */
export function writePage(files, [program, action, ...rest], status = 0) {
  const cwd = mkdtempSync(join(scratch, "project-"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const ran = spawnSync(join(BINARIES, program), [action, "-o", "page.html", ...rest], { cwd, encoding: "utf8" });
  assert.equal(ran.status, status, ran.error?.message ?? ran.stderr);
  return pathToFileURL(join(cwd, "page.html")).href;
}

/**
 * Opens a page until the end of a test, which fails if a script throws or the page asks for another file.
 * @param {import("node:test").TestContext} test
 * @param {string} address
 */
export async function openPage(test, address) {
  const context = await browser.newContext({
    viewport: { width: 1500, height: 800 },
    permissions: ["clipboard-read", "clipboard-write"],
    offline: true,
  });
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", error => faults.push(error.stack ?? error.message));
  page.on("request", request => {
    if (!request.isNavigationRequest() && !/^(data|blob):/.test(request.url())) faults.push(`fetched ${request.url()}`);
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}
