/** @import { Config, Line, Logger, Verdict } from "./types.js" */

/** gatebot holds a message for this long at most. */
const maxHoldMs = 30 * 60_000;

/** A Client calls gatebot's verdict API. No method throws. */
export class Client {
  #url;
  #key;
  #timeoutMs;
  #logger;
  #failing = false;

  /**
   * @param {Config} config
   * @param {Logger} logger
   */
  constructor(config, logger) {
    this.#url = (config.url ?? "http://127.0.0.1:8790").replace(/\/+$/, "");
    this.#key = config.key;
    this.#timeoutMs = config.timeoutMs ?? 5000;
    this.#logger = logger;
  }

  /**
   * Returns the verdict on a message, without waiting out a hold. With no verdict, the message passes.
   * @param {Line} line
   * @returns {Promise<Verdict>}
   */
  async judge(line) {
    try {
      const response = await this.#post("messages", line);
      const verdict = readVerdict(response.status, await response.json().catch(() => null), line);
      if (this.#failing) this.#logger.info("gatebot is answering again");
      this.#failing = false;
      return verdict;
    } catch (error) {
      if (!this.#failing) this.#logger.warn(`no verdict from gatebot, so group messages go to the agent: ${describe(error)}`);
      this.#failing = true;
      return unjudged(line);
    }
  }

  /**
   * Returns the verdict on a held message once it is settled. It asks again
   * and again, because fetch gives up on a response after five minutes.
   * @param {Line} line
   * @param {number} until
   * @returns {Promise<Verdict>}
   */
  async settled(line, until) {
    const deadline = Math.min(until, Date.now() + maxHoldMs) + this.#timeoutMs;
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, 1000));
      const verdict = await this.judge(line);
      if (verdict.kind !== "held") return verdict;
      if (Date.now() > deadline) return unjudged(line);
    }
  }

  /**
   * Reports the assistant's post, or a declined guess. One that is lost costs only context.
   * @param {"messages" | "declines"} path
   * @param {Partial<Line>} body
   */
  async report(path, body) {
    try {
      await (await this.#post(path, body)).body?.cancel();
    } catch {
      // The next verdict logs that gatebot is down.
    }
  }

  /**
   * @param {string} path
   * @param {Partial<Line>} body
   */
  #post(path, body) {
    return fetch(`${this.#url}/v1/${path}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${this.#key}`, "Content-Type": "application/json", Prefer: "respond-async" },
      body: JSON.stringify(body),
      redirect: "error",
      signal: AbortSignal.timeout(this.#timeoutMs),
    });
  }
}

/**
 * @param {Line} line
 * @returns {Verdict}
 */
function unjudged(line) {
  return { kind: "pass", guess: !line.tagged, context: [] };
}

class BadAnswer extends Error {}

/**
 * Throws unless the answer is a verdict on this very message.
 * @param {number} status
 * @param {unknown} body
 * @param {Line} line
 * @returns {Verdict}
 */
function readVerdict(status, body, line) {
  const { id, action, guess, context, held_until } = /** @type {Record<string, unknown>} */ (body ?? {});
  const until = Date.parse(String(held_until));
  if (id === line.id && status === 202 && Number.isFinite(until)) return { kind: "held", until };
  if (id === line.id && status === 200) {
    if (action === "drop") return { kind: "drop" };
    if (action === "forward" || action === "route") {
      return { kind: "pass", guess: guess === true, context: Array.isArray(context) ? context.filter(Boolean) : [] };
    }
  }
  throw new BadAnswer(status === 401 ? "it refused the key" : `its answer, with status ${status}, is no verdict`);
}

/**
 * Leaves out fetch's own messages, which may quote the key.
 * @param {unknown} error
 */
function describe(error) {
  if (error instanceof BadAnswer) return error.message;
  const { name, cause } = /** @type {{ name?: string, cause?: { code?: string } }} */ (error);
  return name === "TimeoutError" ? "it took too long" : (cause?.code ?? "check the plugin's url and key");
}
