// The login link carries the key in its fragment. It is kept for this origin
// alone, and taken out of the address bar.

const keyName = "gatebot-key";

/** The server did not take the key. */
export class Locked extends Error {}

/** @type {() => void} */
export function takeKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key) {
    localStorage.setItem(keyName, encodeURIComponent(key));
    history.replaceState(null, "", location.pathname);
  }
}

/** @type {() => void} */
export function logOut() {
  localStorage.removeItem(keyName);
  location.reload();
}

/** @type {(method: string, path: string, body?: object) => Promise<any>} */
export async function call(method, path, body) {
  const response = await fetch(`api/${path}`, {
    method,
    headers: { Authorization: `Bearer ${localStorage.getItem(keyName)}` },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(40_000),
  }).catch(() => {
    throw new Error("gatebot does not answer. Is it running?");
  });
  if (response.status === 401) throw new Locked();
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * Returns a function that fetches path, and gives undefined for a request that
 * a newer one has overtaken.
 * @type {(path: string) => (query?: Record<string, any>) => Promise<any>}
 */
export function latest(path) {
  let count = 0;
  return async (query) => {
    const mine = ++count;
    const answer = await call("GET", `${path}?${new URLSearchParams(query)}`);
    return mine === count ? answer : undefined;
  };
}
