// The frame of the page: the key, the list of chats, and keeping it all fresh.

import { Activity } from "./activity.js";
import { latest, Locked, logOut, takeKey } from "./api.js";
import { Conversation } from "./conversation.js";
import { byID, clockOrDay, dayAndClock, html, onChoice, reconcile, say } from "./dom.js";
import { Tuner } from "./tuner.js";

/**
 * @typedef {{key: string, title: string, mode: string, model: string, platform?: string, last?: string, muted_until?: string}} Chat
 * @typedef {{problem?: string, down?: string[], mode: string, model: string, chats: Chat[]}} Overview
 */

const tickEvery = 2000;
// Charts and searches read many rows. They are redrawn after a new message or a
// minute, and rest for many times as long as they took.
const [chartsGoStale, restFactor] = [60_000, 20];

const modes = {
  gate: "The gate is on",
  shadow: "Shadow mode: verdicts are only recorded",
  mention: "Only messages addressed to the assistant pass",
  off: "The gate is off: everything passes",
};

export class Page {
  /** The open conversation's key, or "" for all. */
  chat = "";
  /** @type {Chat[]} */
  #chats = [];
  /** What the server says is wrong. */
  #trouble = "";
  /** What the owner last did that failed, and when. */
  #failure = { text: "", at: 0 };
  /** The newest message when the charts were drawn, when that was, and how long it took. */
  #charted = { last: "", at: 0, took: 0 };
  #overview = latest("chats");
  #conversation = new Conversation(this);
  #activity = new Activity(this);
  #tuner = new Tuner(this);

  constructor() {
    byID("logout").onclick = logOut;
    byID("chat-picker").onchange = () => (location.hash = link(byID("chat-picker").value));
    onChoice("views", (view) => (byID("app").dataset.view = view));
    addEventListener("hashchange", () => this.attempt(this.#open()));
    this.attempt(this.#open()).then(() => this.#keepFresh());
  }

  /** @param {string} key */
  titleOf(key) {
    return this.#chats.find((c) => c.key === key)?.title ?? key;
  }

  rendered() {
    this.#tuner.draw();
  }

  labelled() {
    return this.#tuner.refresh();
  }

  /** Waits for work, and shows why if it fails. @param {Promise<unknown>} work */
  async attempt(work) {
    try {
      await work;
    } catch (error) {
      this.#lock(error instanceof Locked);
      this.#failure = { text: error.message, at: Date.now() };
    }
    const recent = Date.now() - this.#failure.at < 3 * tickEvery;
    say("trouble", `${recent ? this.#failure.text : ""} ${this.#trouble}`.trim());
  }

  /** @param {boolean} locked */
  #lock(locked) {
    [byID("locked").hidden, byID("app").hidden] = [!locked, locked];
  }

  async #open() {
    takeKey();
    await this.#listChats();
    const asked = new URLSearchParams(location.hash.slice(1)).get("chat");
    this.chat = (this.#chats.find((c) => c.key === asked) ?? this.#chats[1])?.key ?? "";
    this.#drawChats();
    await Promise.all([this.#conversation.open(this.chat), this.#activity.refresh(), this.#tuner.open()]);
  }

  async #keepFresh() {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, tickEvery));
      if (!document.hidden && byID("locked").hidden) await this.attempt(this.#tick());
    }
  }

  async #tick() {
    await this.#listChats();
    if (!this.#chats.some((c) => c.key === this.chat)) return this.#open(); // it has expired, or was forgotten
    this.#drawChats();
    const [last, since] = [this.#chats[1]?.last ?? "", Date.now() - this.#charted.at];
    const due = since > restFactor * this.#charted.took && (last !== this.#charted.last || since > chartsGoStale);
    const start = Date.now();
    if (due || !this.#conversation.searching) await this.#conversation.refresh();
    if (due) {
      await Promise.all([this.#activity.refresh(), this.#tuner.refresh()]);
      this.#charted = { last, at: Date.now(), took: Date.now() - start };
    }
  }

  async #listChats() {
    /** @type {Overview | undefined} */
    const o = await this.#overview();
    if (!o) return;
    this.#lock(false);
    this.#chats = [{ key: "", title: "All chats", mode: o.mode, model: o.model }, ...o.chats];
    this.#trouble = [o.problem, o.down && `Down: ${o.down.join(", ")}.`].filter(Boolean).join(" ");
  }

  #drawChats() {
    reconcile(byID("chats"), this.#chats.map((c) =>
      html("a", { href: link(c.key), title: c.key, "aria-current": c.key === this.chat && "page" },
        html("bdi", {}, c.title),
        c.last && html("small", {}, html("span", {}, c.platform), clockOrDay(c.last)))));
    reconcile(byID("chat-picker"), this.#chats.map((c) => html("option", { value: c.key }, c.title)));
    byID("chat-picker").value = this.chat;

    const c = this.#chats.find((c) => c.key === this.chat);
    if (!c) return;
    say("title", c.title);
    const standing = c.muted_until ? `Muted until ${dayAndClock(c.muted_until)}` : modes[c.mode];
    say("standing", `${standing} · ${c.model || "no model"}`);
    byID("standing").dataset.mode = c.muted_until ? "muted" : c.mode;
  }
}

/** @type {(chat: string) => string} */
const link = (chat) => `#${new URLSearchParams({ chat })}`;

new Page();
