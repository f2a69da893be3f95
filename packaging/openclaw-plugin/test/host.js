// Stand-ins for OpenClaw and gatebot, with the plugin between them.

/** @import { ServerResponse } from "node:http" */
/** @import { AddressInfo } from "node:net" */
/** @import { TestContext } from "node:test" */
/** @import { Config, Hooks, Inbound, Line, SendingEvent, Turn } from "../src/types.js" */

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import plugin from "../src/index.js";

/** @typedef {(line: Line, response: ServerResponse) => void} Responder */

export const key = "test-key";

/**
 * @param {object} fields
 * @param {number} status
 * @returns {Responder}
 */
export function answer(fields, status = 200) {
  return ({ id }, response) => response.writeHead(status).end(JSON.stringify({ id, ...fields }));
}

/**
 * @param {Inbound} fields
 * @returns {Inbound}
 */
export function groupMessage(fields = {}) {
  return {
    Provider: "irc", OriginatingTo: "channel:#family", AccountId: "default", SessionKey: "family", ChatType: "group",
    MessageSid: "7", SenderId: "lera!l@host", SenderName: "Lera", rawText: "hello", agentText: "hello", ...fields,
  };
}

export class Host {
  /** @type {Responder} */
  respond = answer({ action: "drop" });
  /** @type {{ path?: string, authorization?: string, body: Line }[]} */
  calls = [];
  /** @type {string[]} */
  log = [];
  /** @type {Partial<Hooks>} */
  hooks = {};
  /** @type {(turn: Turn) => void} */
  onDispatch = () => {};

  server = createServer(async (request, response) => {
    const body = /** @type {Line} */ (await json(request));
    this.calls.push({ path: request.url, authorization: request.headers.authorization, body });
    this.respond(body, response);
  });

  /**
   * @param {TestContext} t
   * @param {Config} config
   */
  static async start(t, config = {}) {
    const host = new Host();
    await once(host.server.listen(0, "127.0.0.1"), "listening");
    t.after(() => host.stopGatebot());
    const { port } = /** @type {AddressInfo} */ (host.server.address());
    plugin.register({
      pluginConfig: { url: `http://127.0.0.1:${port}/`, key, timeoutMs: 60_000, ...config },
      logger: { info: (text) => host.log.push(text), warn: (text) => host.log.push(text) },
      runtime: { channel: { inbound: { dispatch: async (turn) => host.onDispatch(turn) } } },
      on: (name, handler) => void (host.hooks[name] = handler),
    });
    return host;
  }

  stopGatebot() {
    this.server.close();
    this.server.closeAllConnections();
  }

  /**
   * Reports whether a message goes on to the agent.
   * @param {Inbound} message
   */
  async wakes(message) {
    return !(await this.hooks.reply_dispatch?.({ ctx: message }, { cfg: {}, recordProcessed() {}, markIdle() {} }))?.handled;
  }

  /**
   * Reports whether the agent's answer to a message is posted.
   * @param {SendingEvent["payload"]} payload
   * @param {string} [messageId]
   */
  async posts(payload, messageId) {
    return !(await this.hooks.reply_payload_sending?.({ payload, kind: "final", sessionKey: "family" }, { messageId }))?.cancel;
  }
}
