// The threshold slider: heard against muted, and which messages would flip.

import { call, latest } from "./api.js";
import { byID, html, percent, reconcile, say, svg } from "./dom.js";

/**
 * @typedef {{count: number, total: number, rate: number, low: number, high: number}} Share
 * @typedef {{reply_threshold: number, heard: Share, muted: Share}} Outcome
 * @typedef {{seq: number, text: string, p_reply: number, label?: string}} Scored
 * @typedef {{model: string, section: string, current: Outcome, curve: Outcome[], scored: Scored[]}} Tuning
 */

const maxListed = 50;

export class Tuner {
  /** @type {Tuning | undefined} */
  #tuning;
  /** Whether the slider has left the threshold in force. */
  #moved = false;
  #fetch = latest("thresholds");
  #page;

  /** @param {import("./app.js").Page} page */
  constructor(page) {
    this.#page = page;
    byID("slider").oninput = () => this.#move(true);
    byID("cancel").onclick = () => this.#move(false);
    byID("apply").onclick = () => page.attempt(this.#apply(page.chat));
    byID("apply-all").onclick = () => page.attempt(this.#apply(""));
  }

  open() {
    this.#moved = false;
    return this.refresh();
  }

  async refresh() {
    this.#tuning = (await this.#fetch({ chat: this.#page.chat })) ?? this.#tuning;
    this.draw();
  }

  /** @param {string} chat */
  async #apply(chat) {
    const [model, open] = [this.#tuning?.model, this.#page.chat];
    await call("PUT", "thresholds", { chat, model, reply_threshold: byID("slider").valueAsNumber / 100 });
    // The open chat's own threshold would beat the one for all.
    if (chat !== open) await call("PUT", "thresholds", { chat: open, model, reply_threshold: null });
    this.#moved = false;
    await this.#page.changed();
  }

  /** @param {boolean} moved */
  #move(moved) {
    this.#moved = moved;
    this.draw();
  }

  draw() {
    const t = this.#tuning;
    if (!t) return;
    [byID("tuner").hidden, byID("no-model").hidden] = [!t.model, Boolean(t.model)];
    if (!this.#moved) byID("slider").value = Math.round(t.current.reply_threshold * 100);
    const at = this.#moved ? t.curve[byID("slider").valueAsNumber] : t.current;
    const [now, then] = [t.current.reply_threshold, at.reply_threshold];
    const flips = t.scored.filter((m) => m.p_reply >= now !== m.p_reply >= then);
    const fate = then < now ? "pass" : "drop";

    drawCurve(t, at);
    drawSpread(t.scored, then);
    [byID("apply-row").hidden, byID("apply-all").hidden] = [then === now, !this.#page.chat];
    say("apply", this.#page.chat ? "Apply here" : "Apply to all chats");
    say("flip-count", then === now ? `A pass takes ${percent(now)}. Move the slider to see what would change.`
      : `At ${percent(then)}, ${flips.length || "none"} of ${t.scored.length} recent messages would ${flips.length ? `now ${fate}` : "change"}.`);
    reconcile(byID("flips"), flips.slice(0, maxListed).map((m) => flipNode(m, then < now)));
    say("more-flips", flips.length > maxListed ? `These are the newest ${maxListed} of ${flips.length}.` : "");

    const flipped = new Set(flips.map((m) => String(m.seq)));
    for (const node of byID("messages").querySelectorAll(".message")) {
      node.classList.toggle("flips", flipped.has(node.dataset.seq));
    }
  }
}

/** @type {(m: Scored, passes: boolean) => HTMLElement} */
function flipNode(m, passes) {
  const better = (m.label !== "not_for_bot") === passes;
  return html("li", {},
    html("span", { class: "chance" }, percent(m.p_reply)),
    html("span", { dir: "auto" }, m.text),
    m.label && html("span", { class: better ? "better" : "worse" }, better ? "right" : "wrong"));
}

/** @type {(t: Tuning, at: Outcome) => void} */
function drawCurve(t, at) {
  const [left, right, top, bottom] = [34, 312, 8, 132];
  /** @type {(o: Outcome) => [number, number]} */
  const place = (o) => [left + o.muted.rate * (right - left), bottom - o.heard.rate * (bottom - top)];
  /** @type {(o: Outcome, kind: string, r: number) => SVGElement} */
  const dot = (o, kind, r) => svg("circle", { class: kind, cx: place(o)[0], cy: place(o)[1], r });
  /** @type {(x: number, y: number, anchor: string, text: string) => SVGElement} */
  const text = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
  const [middleX, middleY] = [(left + right) / 2, (top + bottom) / 2];
  const frame = [
    svg("path", { class: "axis", d: `M${left} ${top}H${right}V${bottom}H${left}Z` }),
    text(left - 5, top + 4, "end", "100%"), text(left - 5, middleY + 4, "end", "heard"), text(left - 5, bottom + 14, "end", "0"),
    text(middleX, bottom + 14, "middle", "muted"), text(right, bottom + 14, "end", "100%"),
  ];
  if (!at.heard.total || !at.muted.total) {
    byID("curve").replaceChildren(...frame, text(middleX, middleY + 4, "middle", "No curve yet"));
    say("rates", "Mark some requests as Fact or Task, and some other messages as Chatter, to see how many the gate hears and mutes.");
    return;
  }
  const line = t.curve.map(place).join(" ");
  const [end] = place(t.curve.at(-1));
  byID("curve").replaceChildren(...frame,
    svg("polygon", { points: `${left},${bottom} ${left},${place(t.curve[0])[1]} ${line} ${end},${bottom}` }),
    svg("polyline", { points: line }), dot(t.current, "current", 7), dot(at, "chosen", 4));
  /** @type {(s: Share) => string} */
  const of = (s) => `${s.count} of ${s.total}`;
  say("rates", `On your labels it hears ${of(at.heard)} requests and mutes ${of(at.muted)} others. The true rates could be as low as ${percent(at.heard.low)} and ${percent(at.muted.low)}.`);
}

/** Draws how many messages have each score, in line with the slider. @type {(scored: Scored[], threshold: number) => void} */
function drawSpread(scored, threshold) {
  const [bins, margin, height] = [100, 8, 36];
  const counts = Array(bins).fill(0);
  for (const m of scored) counts[Math.min(bins - 1, Math.floor(m.p_reply * bins))]++;
  const [tallest, step] = [Math.max(1, ...counts), (320 - 2 * margin) / bins];
  byID("spread").replaceChildren(...counts.map((count, i) => {
    const size = height * Math.sqrt(count / tallest); // chatter would dwarf the rest
    return svg("rect", { class: i / bins >= threshold ? "woke" : "saved", x: margin + i * step, y: height - size, width: step - 0.5, height: size });
  }));
}
