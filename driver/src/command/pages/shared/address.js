// The state of a view, kept after the `#` of the page's address so that it can be shared.

/** Browsers ignore a page that changes its address more often than this. */
const PAUSE_MILLISECONDS = 100;

/** @type {string | undefined} */
let waiting;
let isPausing = false;

/**
 * Calls `follow` at once, and again whenever the reader changes the address.
 * @param {(fields: URLSearchParams) => unknown} follow
 */
export function followAddress(follow) {
  /** @param {string} address */
  const read = address => {
    waiting = undefined;
    follow(new URLSearchParams(new URL(address).hash.slice(1)));
  };
  addEventListener("hashchange", event => read(event.newURL));
  read(location.href);
}

/** @param {Record<string, string | number | undefined>} fields */
export function setAddress(fields) {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  waiting = `#${query.toString().replaceAll("%2F", "/")}`;
  if (!isPausing) flush();
}

function flush() {
  isPausing = waiting !== undefined;
  if (!isPausing) return;
  history.replaceState(null, "", waiting);
  waiting = undefined;
  setTimeout(flush, PAUSE_MILLISECONDS);
}
