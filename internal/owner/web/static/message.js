// One message with its verdict.

import { clock, html, once, percent, press } from "./dom.js";

/**
 * @typedef {{action: string, reason: string, agent?: string, kind?: string, p_reply?: number,
 *   threshold?: number, why: string, detail?: string, own?: Verdict,
 *   guess?: boolean, held_until?: string, outcome?: string, hushed?: boolean, ending?: string}} Verdict
 * @typedef {{seq: number, chat: string, time: string, sender: string, sender_id: string, role?: string,
 *   text: string, marks?: string[], quote?: string, verdict?: Verdict, label?: string, agent?: string, silence?: string}} Message
 */

export const labels = [
  ["quick_fact", "Fact", "It needed a reply, and one short step does it"],
  ["agent_team", "Task", "It needed a reply, and it is a longer job"],
  ["not_for_bot", "Chatter", "It needed no reply"],
];

// The meter says all there is to say of these. Other reasons come spelt out.
const plainReasons = ["needs-reply", "no-reply-needed", "direct", "follow-up", "no-text", "control"];

/**
 * aside goes in the byline, action beside the verdict, and detail under its explanation.
 * @type {(m: Message, parts?: {aside?: HTMLElement | string, action?: HTMLElement, detail?: HTMLElement | false}) => HTMLElement}
 */
export function messageNode(m, { aside, action, detail } = {}) {
  const hue = [...m.sender_id].reduce((sum, c) => (sum * 31 + 67 * c.codePointAt(0)) % 360, 0);
  return html("article", { class: `message ${m.role ?? ""}`, "data-seq": m.seq },
    html("span", { class: "avatar", style: `--hue: ${hue}`, "aria-hidden": "true" }, [...m.sender][0]),
    html("p", { class: "byline" },
      html("bdi", {}, m.sender),
      html("time", { datetime: m.time }, clock(m.time)),
      aside && html("span", {}, aside)),
    m.quote && html("blockquote", { dir: "auto" }, m.quote),
    html("p", { class: "text", dir: "auto" }, ...(m.marks ?? []).map((mark) => html("span", { class: "mark" }, mark)), m.text),
    m.verdict && html("div", { class: "judged" }, verdictNode(m, detail), action),
    m.silence && html("p", { class: "silence" }, m.silence));
}

/** @type {(v: Verdict) => string} */
const outcome = (v) => ({ drop: "Dropped", forward: `Forwarded to ${v.agent}`, route: `Routed to ${v.agent}` })[v.action];

/** @type {(m: Message, detail?: HTMLElement | false) => HTMLElement} */
function verdictNode(m, detail) {
  const actual = m.verdict;
  // In shadow mode, what the gate would do is what the owner is here to check.
  const shadowed = actual.own && actual.reason !== "corrected" && (actual.own.action !== actual.action || actual.own.reason !== actual.reason);
  const v = shadowed ? actual.own : actual;
  const tone = v.reason === "unavailable" ? "failed_open" : v.action;
  const would = { drop: "Would drop", forward: "Would forward", route: `Would route to ${v.agent}` }[v.action];
  const p = v.p_reply ?? actual.own?.p_reply;
  const ending = actual.hushed ? "hushed" : actual.outcome !== "answered" && actual.outcome;
  return html("details", { class: `verdict ${tone}`, open: !m.seq || !plainReasons.includes(v.reason) },
    html("summary", {},
      html("span", { class: shadowed ? "pill would" : "pill" }, shadowed ? would : actual.held_until ? `Held until ${clock(actual.held_until)}` : outcome(v)),
      ending && html("span", { class: `pill ${ending}` }, ending),
      m.agent && html("span", { class: "pill wanted" }, `for ${m.agent}`),
      html("span", { class: "reason" }, v.reason, p !== undefined && meter(p, v.threshold))),
    sentence("", v),
    actual.outcome === "answered" && html("p", {}, actual.ending),
    shadowed && sentence("Shadow mode is on, so in fact: ", actual),
    actual.reason === "corrected" && actual.own && sentence("The gate's own verdict: ", actual.own),
    detail);
}

/** @type {(lead: string, v: Verdict) => HTMLElement} */
const sentence = (lead, v) => html("p", {}, `${lead}${v.held_until ? `Held for ${v.agent}` : outcome(v)}: ${v.why}.`, v.detail && html("code", {}, v.detail));

/** @type {(p: number, threshold: number | undefined) => HTMLElement} */
function meter(p, threshold) {
  return html("span", { class: "chance", title: `The chance that it needs a reply${threshold ? `; a pass takes ${percent(threshold)}` : ""}` },
    html("span", { class: "meter", style: `--p: ${p}` }, threshold !== undefined && html("i", { style: `--p: ${threshold}` })),
    percent(p));
}

/**
 * The buttons that say what was right. A later click takes the label back.
 * @type {(m: Message, save: (label: string) => void) => HTMLElement}
 */
export function labelButtons(m, save) {
  const own = m.verdict.own ?? m.verdict;
  const disagrees = m.label && (m.label === "not_for_bot") !== (own.action === "drop");
  const group = html("div", { class: disagrees ? "labels disagrees" : "labels", role: "group", "aria-label": "What it was" },
    ...labels.map(([value, name, title]) => html("button", { value, title, onclick: once(() => save(m.label === value ? "" : value)) }, name)));
  press(group, m.label);
  return group;
}

/** The choice of the agent that should have had it. @type {(m: Message, agents: string[], save: (agent: string) => void) => HTMLElement} */
export function agentPicker(m, agents, save) {
  const picker = html("select", { onchange: () => save(picker.value) },
    ...["", ...agents].map((value) => html("option", { value, selected: value === (m.agent ?? "") }, value || "not said")));
  return html("label", { class: "agent-picker" }, "Should go to", picker);
}
