// An OpenClaw plugin that asks gatebot about each group message. See docs/api.md.

/** @import { Api } from "./types.js" */

import { Gate } from "./gate.js";

export default {
  id: "gatebot",
  name: "gatebot",
  /** @param {Api} api */
  register(api) {
    if (!api.pluginConfig?.key) {
      api.logger.warn("plugins.entries.gatebot.config.key is not set, so every message goes to the agent");
      return;
    }
    const gate = new Gate(api);
    api.on("reply_dispatch", (event, context) => gate.inbound(event, context));
    api.on("reply_payload_sending", (event, context) => gate.outbound(event, context));
  },
};
