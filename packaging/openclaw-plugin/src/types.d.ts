// The parts of OpenClaw 2026.9's plugin API that the plugin uses, and of gatebot's verdict API.

/** An inbound message. Channels fill it unevenly. */
export interface Inbound {
  Provider?: string;
  OriginatingChannel?: string;
  OriginatingTo?: string;
  AccountId?: string;
  AgentId?: string;
  SessionKey?: string;
  ChatType?: string;
  MessageThreadId?: string | number;
  MessageSid?: string;
  MessageSidFull?: string;
  Timestamp?: number;
  ProviderEditTimestamp?: number;
  SenderId?: string;
  SenderName?: string;
  SenderUsername?: string;
  SenderIsBot?: boolean;
  rawText?: string;
  agentText?: string;
  BodyForAgent?: string;
  Transcript?: string;
  media?: { kind?: string; contentType?: string }[];
  ReplyToId?: string;
  ForwardedFrom?: string;
  WasMentioned?: boolean;
  CommandSource?: string;
  InternalTurnSource?: string;
  InputProvenance?: { kind: string };
  ChannelStructuredContext?: { label: string; source?: string; payload: unknown }[];
  /** The plugin's own mark on a held message that it dispatches again. */
  GatebotReleased?: boolean;
}

export interface DispatchEvent {
  ctx: Inbound;
  isTailDispatch?: boolean;
}

export interface DispatchContext {
  cfg: unknown;
  recordProcessed(outcome: "completed", options: { reason: string }): void;
  markIdle(reason: string): void;
}

export interface Claim {
  handled: true;
  queuedFinal: false;
  counts: { tool: number; block: number; final: number };
}

export interface SendingEvent {
  payload: { text?: string; isError?: boolean; mediaUrl?: string; mediaUrls?: string[] };
  kind: "tool" | "block" | "final";
  sessionKey?: string;
}

export interface SendingContext {
  /** The inbound message that is being answered, if OpenClaw knows. */
  messageId?: string;
}

export interface Hooks {
  reply_dispatch(event: DispatchEvent, context: DispatchContext): Promise<Claim | undefined>;
  reply_payload_sending(event: SendingEvent, context: SendingContext): Promise<{ cancel: true } | undefined>;
}

export interface Turn {
  cfg: unknown;
  channel?: string;
  accountId?: string;
  route: { agentId?: string; sessionKey?: string };
  ctxPayload: Inbound;
  delivery: { durable: object; deliver(): Promise<void>; onError(error: unknown): void };
  replyOptions: { disableBlockStreaming: boolean };
}

export interface Config {
  url?: string;
  key?: string;
  timeoutMs?: number;
  mayDecline?: boolean;
}

export interface Logger {
  info(message: string): void;
  warn(message: string): void;
}

export interface Api {
  pluginConfig?: Config;
  logger: Logger;
  runtime: { channel: { inbound: { dispatch(turn: Turn): Promise<unknown> } } };
  on<Name extends keyof Hooks>(name: Name, handler: Hooks[Name]): void;
}

/** A message, as gatebot takes it. */
export interface Line {
  chat: string;
  id: string;
  guild?: string;
  time?: string;
  edited?: string;
  sender?: string;
  sender_id?: string;
  handle?: string;
  role?: "assistant" | "bot";
  text: string;
  transcript?: string;
  media?: string;
  reply_to?: string;
  tagged?: boolean;
  forwarded?: boolean;
}

export interface Pass {
  kind: "pass";
  guess: boolean;
  context: Partial<Line>[];
}

export type Verdict = Pass | { kind: "drop" } | { kind: "held"; until: number };
