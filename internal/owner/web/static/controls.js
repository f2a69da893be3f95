// The mode, the mute, and the list of what has been set here in place of the config.

import { call } from "./api.js";
import { byID, dayAndClock, html, once, press, reconcile, say } from "./dom.js";

/** @typedef {{chat: string, mode?: string, model?: string, text: string}} Override */

const modes = {
  gate: "The gate is on",
  shadow: "Shadow mode: verdicts are only recorded",
  mention: "Only messages addressed to the assistant pass",
  off: "The gate is off: everything passes",
};

export class Controls {
  #page;

  /** @param {import("./app.js").Page} page */
  constructor(page) {
    this.#page = page;
    for (const button of byID("modes").children) button.onclick = () => this.#send("PUT", "mode", { chat: page.chat, mode: button.value });
    byID("unmute").onclick = () => this.#send("DELETE", `mute?${new URLSearchParams({ chat: page.chat })}`);
  }

  /** @param {string} method @param {string} path @param {object} [body] */
  #send(method, path, body) {
    return this.#page.attempt(call(method, path, body).then(() => this.#page.changed()));
  }

  /** @param {import("./app.js").Chat} c */
  draw(c) {
    const standing = c.muted_until ? `${c.hushed ? "Hushed" : "Muted"} until ${dayAndClock(c.muted_until)}` : modes[c.mode];
    say("standing", `${standing} · ${c.model || "no model"}`);
    byID("standing").dataset.mode = c.muted_until ? "muted" : c.mode;
    say("unmute", c.muted_until ? `End the ${c.hushed ? "hush" : "mute"}` : "");
    press(byID("modes"), c.mode);

    const overrides = c.overrides ?? [];
    reconcile(byID("mode-overrides"), overrides.filter((o) => o.mode).map((o) => this.#overrideNode(o)));
    reconcile(byID("threshold-overrides"), overrides.filter((o) => o.model).map((o) => this.#overrideNode(o)));
  }

  /** @param {Override} o */
  #overrideNode({ chat, model, text }) {
    const reset = () => (model ? this.#send("PUT", "thresholds", { chat, model, reply_threshold: null }) : this.#send("PUT", "mode", { chat, mode: "" }));
    return html("li", { "data-chat": chat },
      html("span", {}, html("bdi", {}, this.#page.titleOf(chat)), `: ${text}.`),
      html("button", { class: "secondary", onclick: once(reset) }, "Reset"));
  }
}
