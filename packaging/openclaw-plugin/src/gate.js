/** @import { Api, Claim, DispatchContext, DispatchEvent, Inbound, Line, Pass, SendingContext, SendingEvent } from "./types.js" */

import { randomUUID } from "node:crypto";
import { Client } from "./client.js";
import { annotate, isDecline, isGroupMessage, isWarning, toLine } from "./message.js";

/** How many sessions, and passes in each, are remembered for their answers. */
const maxSessions = 1000;
const maxPasses = 50;

/**
 * A message that the agent was woken for.
 * @typedef {{ chat: string, id: string, hookID: string | undefined, mayDecline: boolean, declined?: boolean }} Request
 */

/** A Gate holds the plugin's two hooks. If one throws, OpenClaw goes on without it. */
export class Gate {
  #api;
  #client;
  /** @type {Map<string | undefined, Request[]>} by session, the latest last */
  #requests = new Map();

  /** @param {Api} api */
  constructor(api) {
    this.#api = api;
    this.#client = new Client(api.pluginConfig ?? {}, api.logger);
  }

  /**
   * Claims a message that is not to wake the agent now.
   * @param {DispatchEvent} event
   * @param {DispatchContext} context
   * @returns {Promise<Claim | undefined>}
   */
  async inbound({ ctx: message, isTailDispatch }, context) {
    if (isTailDispatch || message.GatebotReleased || !isGroupMessage(message)) return;
    const line = toLine(message);
    const verdict = await this.#client.judge(line);
    if (verdict.kind === "pass") {
      this.#pass(message, line, verdict);
      return;
    }
    if (verdict.kind === "held") {
      // Waiting here would hold up the chat's later messages, which may answer this one.
      this.#release(message, line, verdict.until, context.cfg).catch(() => this.#warnLost(line));
    }
    context.recordProcessed("completed", { reason: `gatebot_${verdict.kind}` });
    context.markIdle("message_completed");
    return { handled: true, queuedFinal: false, counts: { tool: 0, block: 0, final: 0 } };
  }

  /**
   * Reports the agent's answer, and keeps a declined or failed guess out of the chat.
   * @param {SendingEvent} event
   * @param {SendingContext} context
   * @returns {Promise<{ cancel: true } | undefined>}
   */
  async outbound({ payload, kind, sessionKey }, { messageId }) {
    const requests = this.#requests.get(sessionKey) ?? [];
    const first = requests.findLastIndex((r) => !messageId || r.hookID === messageId);
    if (first < 0 || kind === "tool") return;
    // OpenClaw may have steered the later messages into this turn.
    const turn = requests.slice(first);
    const { chat, id } = /** @type {Request} */ (turn[0]);
    const text = payload.text ?? "";
    const hasMedia = Boolean(payload.mediaUrl || payload.mediaUrls?.length);
    if (payload.isError) return turn.every((r) => r.mayDecline) ? { cancel: true } : undefined;
    if (isWarning(text) && turn.some((r) => r.declined)) return { cancel: true };
    const guess = turn.find((r) => r.mayDecline && !r.declined) ?? turn.find((r) => r.mayDecline);
    if (guess && isDecline(text) && !hasMedia) {
      guess.declined = true;
      await this.#client.report("declines", { chat: guess.chat, id: guess.id });
      return { cancel: true };
    }
    // Before it is posted, so that gatebot has it by the time that anyone reacts.
    await this.#client.report("messages", { chat, id: randomUUID(), role: "assistant", text, media: hasMedia ? "file" : undefined, reply_to: id });
  }

  /**
   * @param {Inbound} message
   * @param {Line} line
   * @param {Pass} pass
   */
  #pass(message, line, pass) {
    const mayDecline = pass.guess && this.#api.pluginConfig?.mayDecline !== false;
    annotate(message, pass, mayDecline);

    const earlier = this.#requests.get(message.SessionKey) ?? [];
    const request = { chat: line.chat, id: line.id, hookID: message.MessageSidFull ?? message.MessageSid, mayDecline };
    this.#requests.delete(message.SessionKey);
    this.#requests.set(message.SessionKey, [...earlier, request].slice(-maxPasses));
    if (this.#requests.size > maxSessions) this.#requests.delete(this.#requests.keys().next().value);
  }

  /**
   * Dispatches a held message again, if it passes in the end.
   * @param {Inbound} held
   * @param {Line} line
   * @param {number} until
   * @param {unknown} cfg
   */
  async #release(held, line, until, cfg) {
    // OpenClaw would skip a MessageSid that it has seen.
    const message = { ...held, MessageSid: undefined, MessageSidFull: held.MessageSidFull ?? held.MessageSid, GatebotReleased: true };
    const verdict = await this.#client.settled(line, until);
    if (verdict.kind !== "pass") return;
    this.#pass(message, line, verdict);
    await this.#api.runtime.channel.inbound.dispatch({
      cfg,
      channel: message.OriginatingChannel ?? message.Provider,
      accountId: message.AccountId,
      route: { agentId: message.AgentId, sessionKey: message.SessionKey },
      ctxPayload: message,
      // With durable, OpenClaw posts the final reply itself, and calls deliver only if it cannot.
      delivery: {
        durable: { requiredCapabilities: { text: true } },
        deliver: () => Promise.reject(new Error("not delivered")),
        onError: () => this.#warnLost(line),
      },
      replyOptions: { disableBlockStreaming: true },
    });
  }

  /** @param {Line} line */
  #warnLost(line) {
    this.#api.logger.warn(`cannot answer the held message ${line.id}; set wait = "0s" for api:${line.chat} in gatebot's config`);
  }
}
