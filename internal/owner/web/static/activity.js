// Agent calls, calls saved and fail-opens over time, and what became of the guesses.

import { latest } from "./api.js";
import { byID, day, dayAndClock, onChoice, say, svg } from "./dom.js";

/** @typedef {Record<string, number>} Tally */

// From the bottom of a bar up, so that a few fail-opens stand on the baseline.
const kinds = ["failed_open", "woke", "saved"];
const [width, height, hour] = [320, 68, 3_600_000];

export class Activity {
  #days = 1;
  #fetch = latest("activity");
  #page;

  /** @param {import("./app.js").Page} page */
  constructor(page) {
    this.#page = page;
    onChoice("spans", (days) => {
      this.#days = Number(days);
      page.attempt(this.refresh());
    });
  }

  async refresh() {
    const [hours, n, name] = this.#days === 1 ? [1, 24, dayAndClock] : [24, this.#days, day];
    const last = new Date();
    last.setHours(hours === 1 ? last.getHours() : 0, 0, 0, 0);
    const start = (/** @type {number} */ i) => new Date(+last - (n - 1 - i) * hours * hour);
    /** @type {Tally[] | undefined} */
    const tallies = await this.#fetch({ chat: this.#page.chat, from: start(0).toISOString(), hours, n });
    if (tallies) draw(tallies, (i) => name(start(i)));
  }
}

/** @type {(tallies: Tally[], name: (i: number) => string) => void} */
function draw(tallies, name) {
  const sum = (/** @type {string} */ kind) => tallies.reduce((total, t) => total + t[kind], 0);
  const count = (/** @type {string} */ kind) => sum(kind).toLocaleString();
  for (const kind of ["saved", "calls", "failed_open"]) say(kind, count(kind));
  say("guesses", sum("answered") + sum("declined") + sum("hushed")
    ? `Guesses: ${count("answered")} answered, ${count("declined")} declined, ${count("hushed")} hushed.` : "");
  say("shadow-note", sum("shadow")
    ? `In shadow mode the gate would have passed ${count("would_wake")} of ${count("shadow")}. The bars and calls saved count as if it had.` : "");

  const [tallest, step] = [Math.max(1, ...tallies.map((t) => t.saved + t.woke + t.failed_open)), width / tallies.length];
  const bars = tallies.map((t, i) => {
    let y = height;
    const parts = kinds.filter((kind) => t[kind]).map((kind) => {
      const size = Math.max(1.5, (t[kind] / tallest) * (height - 3));
      y -= size;
      return svg("rect", { class: kind, x: i * step + 1, y, width: step - 2, height: size });
    });
    return svg("g", {}, svg("title", {}, `${name(i)}: ${t.saved} saved, ${t.calls} calls, ${t.failed_open} failed open`), ...parts);
  });
  byID("bars").replaceChildren(
    svg("path", { class: "axis", d: `M0 ${height + 0.5}H${width}` }),
    ...bars,
    svg("text", { y: height + 14 }, name(0)),
    svg("text", { x: width, y: height + 14, "text-anchor": "end" }, "now"));
}
