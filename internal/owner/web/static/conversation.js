// The list of messages, and its search.

import { call, latest } from "./api.js";
import { byID, html, link, reconcile, say } from "./dom.js";
import { agentPicker, labelButtons, messageNode } from "./message.js";

/** @typedef {import("./message.js").Message} Message */

// A search goes through the whole store once, and after that only so many of the newest events again.
const searchedAgain = 1000;

export class Conversation {
  /** around is the message that a link has opened the chat at, or "". */
  #query = { chat: "", show: "", q: "", around: "" };
  /** @type {Message[]} */
  #messages = [];
  /** Where the next page starts, or 0 if there is none. */
  #earlier = 0;
  /** The newest message that the server has looked at, or 0 before its first answer. */
  #newest = 0;
  /** Each node by all that it was made from. @type {Map<string, HTMLElement>} */
  #nodes = new Map();
  /** Whether the list is scrolled to its end, and so is to stay there. */
  #following = true;
  #fetch = latest("messages");
  #page;

  /** @param {import("./app.js").Page} page */
  constructor(page) {
    this.#page = page;
    byID("filter").onchange = () => page.attempt(this.#change({ show: byID("filter").value, around: "" }));
    const scroller = byID("scroller");
    scroller.onscroll = () => (this.#following = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40);
    new ResizeObserver(() => this.#follow()).observe(scroller);
    let typing = 0;
    byID("search").oninput = () => {
      clearTimeout(typing);
      typing = setTimeout(() => page.attempt(this.#change({ q: byID("search").value.trim(), around: "" })), 200);
    };
    byID("earlier").onclick = () => page.attempt(this.#loadEarlier());
    byID("latest").onclick = () => page.attempt(this.#change({ around: "" }));
  }

  get #searching() {
    return Boolean(this.#query.q || this.#query.show);
  }

  /** @param {string} chat @param {string} around */
  async open(chat, around) {
    if (!around) return this.#change({ chat, around });
    byID("search").value = byID("filter").value = "";
    await this.#change({ chat, around, q: "", show: "" });
    byID("messages").querySelector(".sought")?.scrollIntoView({ block: "center" });
  }

  /** @param {{chat?: string, show?: string, q?: string, around?: string}} part */
  #change(part) {
    this.#query = { ...this.#query, ...part };
    [this.#messages, this.#earlier, this.#newest, this.#following] = [[], 0, 0, true];
    if (!this.#query.around && location.hash.includes("&at=")) history.replaceState(null, "", link(this.#query.chat));
    return this.refresh();
  }

  async refresh() {
    const after = this.#searching ? Math.max(0, this.#newest - searchedAgain) : 0;
    const page = await this.#fetch({ ...this.#query, after });
    if (!page) return;
    // What was loaded before stays, unless so much has come that there would be a gap.
    const start = page.earlier || (after && after + 1);
    const joins = start && this.#newest >= start - 1 && !(this.#following && this.#messages.length > 500);
    if (joins) this.#messages = [...this.#messages.filter((m) => m.seq < start), ...page.messages];
    else [this.#messages, this.#earlier] = [page.messages, page.earlier || (after && after + 1)];
    this.#newest = page.newest;
    this.#render();
    this.#follow();
    if (!joins && this.#messages.length === 0 && this.#earlier) this.#page.attempt(this.#loadEarlier());
  }

  #follow() {
    if (this.#following && !this.#query.around) byID("scroller").scrollTop = byID("scroller").scrollHeight;
  }

  /** Goes on until it has found something, or there is no more. */
  async #loadEarlier() {
    const [query, before, scroller] = [this.#query, this.#earlier, byID("scroller")];
    const page = await call("GET", `messages?${new URLSearchParams({ ...query, before: String(before) })}`);
    if (query !== this.#query || before !== this.#earlier) return;
    const fromBottom = scroller.scrollHeight - scroller.scrollTop;
    [this.#messages, this.#earlier] = [[...page.messages, ...this.#messages], page.earlier];
    this.#render();
    scroller.scrollTop = scroller.scrollHeight - fromBottom;
    if (page.messages.length === 0 && page.earlier) await this.#loadEarlier();
  }

  #render() {
    const nodes = new Map();
    /** @type {(key: string, make: () => HTMLElement) => void} */
    const add = (key, make) => nodes.set(key, this.#nodes.get(key) ?? make());
    let lastDate = "";
    for (const m of this.#messages) {
      // Messages stand in the order that they arrived, so a late one has its date to itself.
      const date = new Date(m.time).toLocaleDateString([], { dateStyle: "full" });
      if (date !== lastDate) add(`${m.seq} ${date}`, () => html("h2", { class: "date" }, date));
      lastDate = date;
      add(JSON.stringify([m, this.#query, this.#page.agents, this.#page.titleOf(m.chat)]), () => this.#messageNode(m));
    }
    this.#nodes = nodes;
    reconcile(byID("messages"), [...nodes.values()], Object.is);
    [byID("earlier").hidden, byID("latest").hidden] = [!this.#earlier || !nodes.size, !this.#query.around];
    say("empty", nodes.size ? "" : this.#earlier ? "Looking further back…" : this.#searching ? "No message matches."
      : "No messages yet. Write in a chat that the bot is in. If nothing appears, the log says whether the chat is missing from allow, and gatebot doctor checks the rest.");
    this.#page.rendered(this.#messages);
  }

  /** @param {Message} m */
  #messageNode(m) {
    const [page, inChat] = [this.#page, this.#query.chat];
    const save = (/** @type {object} */ change) => page.attempt(this.#label(m.seq, change));
    const node = messageNode(m, {
      aside: inChat && !this.#searching ? "" : html("a", { href: link(m.chat, m.seq) }, inChat ? "Show in the chat" : page.titleOf(m.chat)),
      action: m.verdict && !m.marks?.includes("deleted") ? labelButtons(m, (label) => save({ label })) : undefined,
      detail: page.agents.length > 1 && !["hush", "control"].includes(m.verdict?.reason) && agentPicker(m, page.agents, (agent) => save({ agent })),
    });
    node.classList.toggle("sought", String(m.seq) === this.#query.around);
    // An explanation that the owner has opened stays open.
    const shown = byID("messages").querySelector(`[data-seq="${m.seq}"] details`);
    if (shown?.open) node.querySelector("details")?.setAttribute("open", "");
    return node;
  }

  /** @param {number} seq @param {{label?: string, agent?: string}} change */
  async #label(seq, change) {
    const { label, agent } = await call("PUT", `labels/${seq}`, change);
    const focused = "agent" in change ? "select" : `button[value="${CSS.escape(document.activeElement.value ?? "")}"]`;
    this.#messages = this.#messages.map((m) => (m.seq === seq ? { ...m, label: label || undefined, agent } : m));
    this.#render();
    if (document.activeElement === document.body) byID("messages").querySelector(`[data-seq="${seq}"] ${focused}`)?.focus();
    await this.#page.changed();
  }
}
