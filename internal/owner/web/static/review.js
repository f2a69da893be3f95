// The review queue: one message at a time, labelled with one key or tap.

import { call, latest } from "./api.js";
import { byID, html, once, say } from "./dom.js";
import { labels, messageNode } from "./message.js";

/**
 * @typedef {import("./message.js").Message} Message
 * @typedef {{why: string, message: Message, before: Message[], after: Message[]}} Item
 */

const reasons = {
  declined: "The gate guessed, and the agent had nothing to add.",
  hushed: "The assistant answered this, and was told to be quiet.",
  repeated: "This was dropped, and its sender then asked the assistant directly.",
  unconfirmed: "The model passed this, and the second model did not confirm it.",
  near: "This is the nearest score left on its side of the threshold.",
};

export class Review {
  /** The first is on show. @type {Item[]} */
  #queue = [];
  /** What has been labelled or skipped since the chat was opened. @type {{item: Item, label: string}[]} */
  #done = [];
  /** Labels are saved one after another, so that an undo cannot overtake its label. */
  #saving = Promise.resolve();
  #fetch = latest("review");
  #page;

  /** @param {import("./app.js").Page} page */
  constructor(page) {
    this.#page = page;
    /** By the key's place, so that any layout works. @type {Record<string, () => void>} */
    const keys = { KeyS: () => this.#next(""), KeyU: () => this.#undo() };
    for (const [value, name, title] of labels) {
      keys[`Key${name[0]}`] = () => this.#next(value);
      byID("review-labels").append(html("button", { class: "secondary", value, title, onclick: once(() => this.#next(value)) }, name, html("kbd", {}, name[0])));
    }
    byID("review-skip").onclick = keys.KeyS;
    byID("review-undo").onclick = keys.KeyU;
    addEventListener("keydown", (event) => {
      const plain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey || document.activeElement?.matches("select"));
      if (plain && page.view === "review") keys[event.code]?.();
    });
  }

  open() {
    [this.#queue, this.#done] = [[], []];
    return this.refresh();
  }

  /** While the queue is on show, its first message stays put. */
  async refresh() {
    /** @type {Item[] | undefined} */
    const items = await this.#fetch({ chat: this.#page.chat });
    if (!items) return;
    const kept = this.#queue.slice(0, this.#page.view === "review" ? 1 : 0);
    const seen = new Set([...kept, ...this.#done.map((d) => d.item)].map((item) => item.message.seq));
    this.#queue = [...kept, ...items.filter((item) => !seen.has(item.message.seq))];
    this.#draw(kept.length === 0);
  }

  /** @param {string} label is "" to skip */
  #next(label) {
    const item = this.#queue.shift();
    if (!item) return;
    this.#done.push({ item, label });
    if (label) this.#save(item, label);
    this.#draw(true);
  }

  #undo() {
    const last = this.#done.pop();
    if (!last) return;
    this.#queue.unshift(last.item);
    if (last.label) this.#save(last.item, "");
    this.#draw(true);
  }

  /** @param {Item} item @param {string} label */
  #save(item, label) {
    const save = () => call("PUT", `labels/${item.message.seq}`, { label }).catch((error) => {
      this.#done = this.#done.filter((d) => d.item !== item); // so that it comes again
      throw error;
    });
    this.#saving = this.#saving.then(() => this.#page.attempt(save()));
  }

  /** @param {boolean} isNew says that another message has come first */
  #draw(isNew) {
    const [item] = this.#queue;
    const labelled = this.#done.filter((d) => d.label).length;
    [byID("review-card").hidden, byID("review-empty").hidden] = [!item, Boolean(item)];
    for (const button of [...byID("review-labels").children, byID("review-skip")]) button.disabled = !item;
    byID("review-undo").disabled = this.#done.length === 0;
    say("review-count", labelled ? `${labelled} labelled` : "");
    if (!isNew) return;
    if (!item) return byID("review-messages").replaceChildren();

    say("review-why", `${reasons[item.why]} What was it?`);
    const context = (/** @type {Message} */ m) => messageNode({ ...m, verdict: undefined });
    const node = messageNode(item.message, { aside: this.#page.chat ? "" : this.#page.titleOf(item.message.chat) });
    node.classList.add("sought");
    byID("review-messages").replaceChildren(...item.before.map(context), node, ...item.after.map(context));
    node.scrollIntoView({ block: "nearest" });
  }
}
