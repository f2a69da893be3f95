// The box that judges a message without posting it.

import { call, latest } from "./api.js";
import { byID, html, reconcile } from "./dom.js";
import { messageNode } from "./message.js";

export class TryBox {
  /** The open chat's people, by id. Nobody leaves the list while the chat is open. @type {Map<string, string>} */
  #people = new Map();
  #fetch = latest("senders");
  #page;

  /** @param {import("./app.js").Page} page */
  constructor(page) {
    this.#page = page;
    byID("try").onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      page.attempt(this.#try());
    };
  }

  async open() {
    byID("tried").replaceChildren();
    this.#people.clear();
    this.offer((await this.#fetch({ chat: this.#page.chat })) ?? []);
  }

  /** @param {{id: string, name: string}[]} people */
  offer(people) {
    for (const { id, name } of this.#page.chat ? people : []) this.#people.set(id, name);
    const picker = byID("try-sender");
    const [chosen, byName] = [picker.value, [...this.#people].sort(([, a], [, b]) => a.localeCompare(b))];
    reconcile(picker, [["", "Anyone"], ...byName].map(([value, name]) => html("option", { value }, name)));
    picker.value = this.#people.has(chosen) ? chosen : "";
  }

  async #try() {
    const m = await call("POST", "try", { chat: this.#page.chat, sender: byID("try-sender").value, text: byID("try-text").value });
    const close = html("button", { class: "quiet", onclick: () => byID("tried").replaceChildren() }, "Close");
    byID("tried").replaceChildren(messageNode(m, { aside: "only a try", action: close }));
  }
}
