// The list of messages, its search, and the box to try one.

import { call, latest } from "./api.js";
import { byID, html, onChoice, reconcile, say } from "./dom.js";
import { labelButtons, messageNode } from "./message.js";

/** @typedef {import("./message.js").Message} Message */

export class Conversation {
  #query = { chat: "", show: "", q: "" };
  /** @type {Message[]} */
  #messages = [];
  /** Where the next page starts, or 0 if there is none. */
  #earlier = 0;
  /** Each node by all that it was made from. @type {Map<string, HTMLElement>} */
  #nodes = new Map();
  /** Whether the list is scrolled to its end, and so is to stay there. */
  #following = true;
  #newest = latest("messages");
  #page;

  /** @param {import("./app.js").Page} page */
  constructor(page) {
    this.#page = page;
    onChoice("filters", (show) => page.attempt(this.#change({ show })));
    const scroller = byID("scroller");
    scroller.onscroll = () => (this.#following = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40);
    new ResizeObserver(() => this.#follow()).observe(scroller);
    let typing = 0;
    byID("search").oninput = () => {
      clearTimeout(typing);
      typing = setTimeout(() => page.attempt(this.#change({ q: byID("search").value })), 200);
    };
    byID("earlier").onclick = () => page.attempt(this.#loadEarlier());
    byID("try").onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      page.attempt(this.#try());
    };
  }

  /** Whether a refresh has to look through more than it shows. */
  get searching() {
    return Boolean(this.#query.q || this.#query.show);
  }

  /** @param {string} chat */
  open(chat) {
    byID("tried").replaceChildren();
    return this.#change({ chat });
  }

  /** @param {{chat?: string, show?: string, q?: string}} part */
  #change(part) {
    this.#query = { ...this.#query, ...part };
    this.#messages = [];
    return this.refresh();
  }

  async refresh() {
    const page = await this.#newest(this.#query);
    if (!page) return;
    this.#following ||= this.#messages.length === 0;
    // Earlier pages stay, unless so much has come that there would be a gap.
    const joins = page.earlier && this.#messages.at(-1)?.seq >= page.earlier - 1;
    const older = joins ? this.#messages.filter((m) => m.seq < page.earlier) : [];
    if (older.length === 0 || (this.#following && older.length > 500)) [this.#messages, this.#earlier] = [page.messages, page.earlier];
    else this.#messages = [...older, ...page.messages];
    this.#render();
    this.#follow();
  }

  #follow() {
    if (this.#following) byID("scroller").scrollTop = byID("scroller").scrollHeight;
  }

  async #loadEarlier() {
    const [query, before, scroller] = [this.#query, this.#earlier, byID("scroller")];
    const page = await call("GET", `messages?${new URLSearchParams({ ...query, before: String(before) })}`);
    if (query !== this.#query || before !== this.#earlier) return;
    const fromBottom = scroller.scrollHeight - scroller.scrollTop;
    [this.#messages, this.#earlier] = [[...page.messages, ...this.#messages], page.earlier];
    this.#render();
    scroller.scrollTop = scroller.scrollHeight - fromBottom;
  }

  #render() {
    const nodes = new Map();
    /** @type {(key: string, make: () => HTMLElement) => void} */
    const add = (key, make) => nodes.set(key, nodes.get(key) ?? this.#nodes.get(key) ?? make());
    for (const m of this.#messages) {
      const date = new Date(m.time).toLocaleDateString([], { dateStyle: "full" });
      const title = this.#query.chat ? "" : this.#page.titleOf(m.chat);
      add(date, () => html("h2", { class: "date" }, date));
      add(title + JSON.stringify(m), () =>
        messageNode(m, title, m.verdict && labelButtons(m, (label) => this.#page.attempt(this.#label(m.seq, label)))));
    }
    this.#nodes = nodes;
    reconcile(byID("messages"), [...nodes.values()], Object.is);
    byID("earlier").hidden = !this.#earlier;
    say("empty", nodes.size ? "" : this.searching ? "No message matches."
      : "No messages yet. Write in a chat that the bot is in. If nothing appears, the log says whether the chat is missing from allow, and gatebot doctor checks the rest.");
    this.#listSenders();
    this.#page.rendered();
  }

  #listSenders() {
    const [picker, people] = [byID("try-sender"), new Map([["", "Anyone"]])];
    for (const m of this.#query.chat ? this.#messages.slice(-40) : []) if (!m.role) people.set(m.sender_id, m.sender);
    const chosen = picker.value;
    reconcile(picker, [...people].sort().map(([value, name]) => html("option", { value }, name)));
    picker.value = people.has(chosen) ? chosen : "";
  }

  /** @param {number} seq @param {string} label */
  async #label(seq, label) {
    await call("PUT", `labels/${seq}`, { label });
    const focused = /** @type {HTMLButtonElement} */ (document.activeElement).value;
    this.#messages = this.#messages.map((m) => (m.seq === seq ? { ...m, label: label || undefined } : m));
    this.#render();
    if (document.activeElement === document.body) byID("messages").querySelector(`[data-seq="${seq}"] [value="${CSS.escape(focused)}"]`)?.focus();
    await Promise.all([this.refresh(), this.#page.labelled()]);
  }

  async #try() {
    const m = await call("POST", "try", { chat: this.#query.chat, sender: byID("try-sender").value, text: byID("try-text").value });
    const close = html("button", { class: "quiet", onclick: () => byID("tried").replaceChildren() }, "Close");
    byID("tried").replaceChildren(messageNode(m, "only a try", close));
  }
}
