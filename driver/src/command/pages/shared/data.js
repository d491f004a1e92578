// What `pages.rs` has put into the page.

import { byId } from "#pages/shared/dom.js";

/**
 * The value that was given to `Page::render`.
 * @returns {unknown}
 */
export function pageData() {
  return JSON.parse(byId("data").textContent);
}

/**
 * The value that was given to `pack`.
 * @param {string} packed
 * @returns {Promise<unknown>}
 */
export async function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"))).json();
}
