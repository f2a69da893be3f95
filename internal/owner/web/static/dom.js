// Everything on the page is built here, from nodes. A string is only ever text.

/** @typedef {Record<string, string | number | boolean | Function | undefined>} Attributes */
/** @typedef {Node | string | false | undefined} Child */

/** @type {(id: string) => any} */
export const byID = (id) => document.getElementById(id);

/** @type {(node: any, attributes: Attributes, children: Child[]) => any} */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else if (name === "style") node.style.cssText = value; // the content policy forbids the attribute
    else if (value !== undefined && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Makes nodes the children of parent, and leaves alone those that already look
 * the same, so that a refresh keeps the focus and the selection.
 * @type {(parent: Element, nodes: Node[], same?: (a: Node, b: Node) => boolean) => void}
 */
export function reconcile(parent, nodes, same = (a, b) => a.isEqualNode(b)) {
  const wanted = new Set(nodes);
  let at = parent.firstChild;
  for (const node of nodes) {
    while (at && !wanted.has(at) && !same(at, node)) at = removed(at);
    if (at && same(at, node)) at = at.nextSibling;
    else parent.insertBefore(node, at);
  }
  while (at) at = removed(at);
}

/** @type {(node: ChildNode) => ChildNode | null} */
function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

/** Sets an element's text, and hides it if there is none. @type {(id: string, text: string) => void} */
export function say(id, text) {
  const node = byID(id);
  node.hidden = !text;
  if (node.textContent !== text) node.textContent = text;
}

/** @type {(group: Element, value: string | undefined) => void} */
export function press(group, value) {
  for (const button of group.querySelectorAll("button")) button.setAttribute("aria-pressed", String(button.value === value));
}

/** Makes a group of buttons a choice of one. @type {(id: string, chosen: (value: string) => void) => void} */
export function onChoice(id, chosen) {
  for (const button of byID(id).children) {
    button.onclick = () => {
      press(byID(id), button.value);
      chosen(button.value);
    };
  }
}

/** Ignores the second click of a double click, which lands on whatever the first put there. @type {(act: () => void) => (event: MouseEvent) => void} */
export const once = (act) => (event) => void (event.detail > 1 || act());

/** @type {(p: number) => string} */
export const percent = (p) => `${Math.round(p * 100)}%`;

/** @type {(time: string | Date) => string} */
export const clock = (time) => new Date(time).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit" });

/** @type {(time: string | Date) => string} */
export const day = (time) => new Date(time).toLocaleDateString([], { day: "numeric", month: "short" });

/** @type {(time: string | Date) => string} */
export const dayAndClock = (time) => `${day(time)}, ${clock(time)}`;

/** @type {(time: string) => string} */
export const clockOrDay = (time) => (new Date(time).toDateString() === new Date().toDateString() ? clock(time) : day(time));

/** The address of a chat, or of a message in it. @type {(chat: string, seq?: number) => string} */
export const link = (chat, seq) => `#${new URLSearchParams(seq ? { chat, at: String(seq) } : { chat })}`;
