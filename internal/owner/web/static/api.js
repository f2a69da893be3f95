// The login link carries the key in its fragment. It is kept for this origin
// alone, and taken out of the address bar.

const keyName = "gatebot-key";

/** The server did not take the key. */
export class Locked extends Error {}

/** Keeps the link's key if it works, so that an old link logs nobody out. @type {() => Promise<void>} */
export async function takeKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return;
  const response = await send("GET", "chats", encodeURIComponent(key));
  if (response.status !== 401) localStorage.setItem(keyName, encodeURIComponent(key));
  history.replaceState(null, "", location.pathname);
}

/** @type {() => void} */
export function logOut() {
  localStorage.removeItem(keyName);
  location.reload();
}

// Other tabs follow a login or a log-out. Reloading leaves no text behind.
addEventListener("storage", (event) => (event.key ?? keyName) === keyName && location.reload());

/** @type {(method: string, path: string, key: string | null, body?: object) => Promise<Response>} */
function send(method, path, key, body) {
  return fetch(`api/${path}`, {
    method,
    headers: { Authorization: `Bearer ${key}` },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(40_000),
  }).catch(() => {
    throw new Error("gatebot does not answer. Is it running?");
  });
}

/** @type {(method: string, path: string, body?: object) => Promise<any>} */
export async function call(method, path, body) {
  const response = await send(method, path, localStorage.getItem(keyName), body);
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
