// The frame of the page: the key, the list of chats, and keeping it all fresh.

import { Activity } from "./activity.js";
import { latest, Locked, logOut, takeKey } from "./api.js";
import { Controls } from "./controls.js";
import { Conversation } from "./conversation.js";
import { byID, clockOrDay, html, link, onChoice, reconcile, say } from "./dom.js";
import { Review } from "./review.js";
import { TryBox } from "./try.js";
import { Tuner } from "./tuner.js";

/**
 * @typedef {import("./controls.js").Override} Override
 * @typedef {{key: string, title: string, mode: string, model: string, platform?: string, last?: string,
 *   muted_until?: string, hushed?: boolean, overrides?: Override[]}} Chat
 * @typedef {{problem?: string, down?: string[], refused_reload?: string, revision: string, mode: string, model: string,
 *   agents: string[], overrides?: Override[], chats: Chat[]}} Overview
 */

const tickEvery = 2000;
// Charts read many rows. They are redrawn after a change or a minute, and rest
// for many times as long as they took, but never for long.
const [chartsGoStale, restFactor, longestRest] = [60_000, 10, 10_000];

export class Page {
  /** The open conversation's key, or "" for all. */
  chat = "";
  /** "messages", "review" or "tuning". */
  view = "messages";
  /** @type {string[]} */
  agents = [];
  /** @type {Chat[]} */
  #chats = [];
  /** What the server says is wrong. */
  #trouble = "";
  /** What the owner last did that failed, and when. */
  #failure = { text: "", at: 0 };
  /** The server's revision, and those that the messages and the charts were drawn at. */
  #revision = { server: "", messages: "", charts: "" };
  /** When the charts were drawn, and how long that took. */
  #charted = { at: 0, took: 0 };
  #overview = latest("chats");
  #controls = new Controls(this);
  #conversation = new Conversation(this);
  #tryBox = new TryBox(this);
  #review = new Review(this);
  #activity = new Activity(this);
  #tuner = new Tuner(this);

  constructor() {
    byID("logout").onclick = logOut;
    byID("chat-picker").onchange = () => (location.hash = link(byID("chat-picker").value));
    onChoice("views", (view) => {
      byID("app").dataset.view = this.view = view;
      if (view === "review") this.attempt(this.#review.open());
    });
    addEventListener("hashchange", () => this.attempt(this.#open()));
    this.attempt(this.#open()).then(() => this.#keepFresh());
  }

  /** @param {string} key */
  titleOf(key) {
    return this.#chats.find((c) => c.key === key)?.title ?? key;
  }

  /** @param {import("./message.js").Message[]} messages */
  rendered(messages) {
    this.#tryBox.offer(messages.filter((m) => !m.role).map((m) => ({ id: m.sender_id, name: m.sender })));
    this.#tuner.draw();
  }

  /** Shows at once what the owner has just changed. */
  async changed() {
    await Promise.all([this.#listChats(), this.#tuner.refresh()]);
    this.#drawChats();
  }

  /** Waits for work, and shows why if it fails. @param {Promise<unknown>} work */
  async attempt(work) {
    try {
      await work;
    } catch (error) {
      if (error instanceof Locked && this.#chats.length) return location.reload(); // which leaves no text behind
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
    await takeKey();
    await this.#listChats();
    const [asked, was] = [new URLSearchParams(location.hash.slice(1)), this.#revision.messages && this.chat];
    this.chat = (this.#chats.find((c) => c.key === asked.get("chat")) ?? this.#chats[1])?.key ?? "";
    this.#drawChats();
    this.#revision.messages = this.#revision.server;
    await Promise.all([
      this.#conversation.open(this.chat, asked.get("at") ?? ""), this.#activity.refresh(), this.#tuner.open(),
      this.chat !== was && this.#tryBox.open(), this.view === "review" && this.#review.open(),
    ]);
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
    const revision = this.#revision.server;
    if (revision !== this.#revision.messages) {
      await this.#conversation.refresh();
      this.#revision.messages = revision;
    }
    const start = Date.now();
    const [since, rest] = [start - this.#charted.at, Math.min(longestRest, restFactor * this.#charted.took)];
    if (since > chartsGoStale || (since > rest && revision !== this.#revision.charts)) {
      await Promise.all([this.#activity.refresh(), this.#tuner.refresh(), this.view === "review" && this.#review.refresh()]);
      [this.#revision.charts, this.#charted] = [revision, { at: Date.now(), took: Date.now() - start }];
    }
  }

  async #listChats() {
    /** @type {Overview | undefined} */
    const o = await this.#overview();
    if (!o) return;
    this.#lock(false);
    this.#chats = [{ key: "", title: "All chats", mode: o.mode, model: o.model, overrides: o.overrides }, ...o.chats];
    [this.agents, this.#revision.server] = [o.agents, o.revision];
    this.#trouble = [
      o.problem, o.down && `Down: ${o.down.join(", ")}.`,
      o.refused_reload && `The config was not reloaded, and the old one stays in force. Mend it before the next restart:\n${o.refused_reload}`,
    ].filter(Boolean).join("\n");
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
    this.#controls.draw(c);
  }
}

new Page();
