/** Workyard's side of one MCP App, from its lease to its goodbye. */

import {
  AppBridge,
  type McpUiHostContext,
  type McpUiStyles,
  PostMessageTransport,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { api, unwrap } from "@/api/client";
import type { AppResourcePart, AppResult, Call, NewAppCall, OpenApp } from "@/api/schema";
import { at } from "@/chat/queries";
import { createStore } from "@/ui/store";
import { Lease } from "./lease";
import type { Looks } from "./looks";
import { linkOffer, messageOffer, type Offer } from "./offers";

const [MIN_HEIGHT, MAX_HEIGHT] = [48, 640];
const GOODBYE_MS = 5_000;
/** An app gives up on a request after a minute with no progress, and a person may take longer. */
const PROGRESS_MS = 15_000;
/** The server holds an app to this as well. Here it spares the browser's connections. */
const MAX_AT_ONCE = 8;

/** TypeScript's own types lack it so far. */
type Mover = { moveBefore: (node: Node, before: null) => void };
type CallTool = NonNullable<AppBridge["oncalltool"]>;

export type Showing = {
  app?: OpenApp;
  error?: Error;
  lapsed?: boolean;
  height?: number;
  /** Those under way, each with the decision that it waits for. */
  calls: { decision: string | null }[];
  offer?: Offer & { answer: (taken: boolean) => void };
};

export type Opening = { conversation: string; seq: number; input: Call["arguments"]; canSend: boolean };

export class AppHost {
  readonly showing = createStore<Showing>({ calls: [] });
  private lease?: Lease;
  private bridge?: AppBridge;
  private frame?: HTMLIFrameElement;
  private leaving?: Promise<void>;
  private context: McpUiHostContext = {};
  private initialized = false;
  private closed = false;

  constructor(private readonly opening: Opening) {}

  /** After a lapse it takes a new lease, and leaves the page as it is. */
  async open() {
    const { conversation, seq } = this.opening;
    this.show({ error: undefined });
    try {
      const asked = { ...at(conversation), body: { seq } };
      const app = await unwrap(api.POST("/api/v1/conversations/{conversation}/apps", asked));
      this.lease?.end();
      this.lease = new Lease(app.lease, () => this.show({ lapsed: true }));
      if (this.closed) this.lease.end();
      this.show({ app: this.showing.get().app ?? app, lapsed: false });
    } catch (error) {
      this.show({ error: error as Error });
    }
  }

  /** `frame` holds the wrapper, which has loaded. */
  async connect(frame: HTMLIFrameElement) {
    const [{ app }, proxy] = [this.showing.get(), frame.contentWindow];
    if (!app || !proxy) return;
    const { input, canSend } = this.opening;
    const capabilities = {
      serverTools: {},
      serverResources: {},
      openLinks: {},
      ...(canSend && { message: { text: {} } }),
    };
    const bridge = new AppBridge(null, { name: "Workyard", version: "1" }, capabilities, {
      hostContext: this.context,
    });
    void this.bridge?.close();
    [this.bridge, this.frame, this.initialized] = [bridge, frame, false];
    bridge.oncalltool = this.callTool;
    bridge.onreadresource = async ({ uri }) => ({
      contents: ((await this.lease?.read(uri)) ?? []).map(asContents),
    });
    bridge.onopenlink = ({ url }) => this.put(linkOffer(url, location.hostname));
    if (canSend) bridge.onmessage = (message) => this.put(messageOffer(message));
    bridge.addEventListener("sizechange", ({ height }) => {
      if (height) this.show({ height: Math.min(Math.max(Math.ceil(height), MIN_HEIGHT), MAX_HEIGHT) });
    });
    bridge.addEventListener("initialized", async () => {
      this.initialized = true;
      bridge.setHostContext(this.context);
      await bridge.sendToolInput({ arguments: input });
      await bridge.sendToolResult(asMcp(app.result));
    });
    await bridge.connect(new PostMessageTransport(proxy, proxy));
    await bridge.sendSandboxResourceReady({ html: app.html });
  }

  dress({ theme, variables }: Looks) {
    const { locale, timeZone } = Intl.DateTimeFormat().resolvedOptions();
    this.context = {
      theme,
      styles: { variables: variables as McpUiStyles },
      displayMode: "inline",
      availableDisplayModes: ["inline"],
      containerDimensions: { maxHeight: MAX_HEIGHT },
      platform: "web",
      locale,
      timeZone,
    };
    if (this.initialized) this.bridge?.setHostContext(this.context);
  }

  /** Its chance to save its work. One that does not answer goes all the same. */
  async goodbye() {
    if (this.initialized) await this.bridge?.teardownResource({}, { timeout: GOODBYE_MS }).catch(() => {});
  }

  /**
   * For when its card is about to be taken out of the page, which would end it at once. So it says goodbye from a
   * hidden place, in a browser that can move a frame without loading it anew.
   */
  leave() {
    if (this.closed || !this.initialized || !this.frame?.isConnected || !("moveBefore" in document)) return;
    const wings = document.body.appendChild(Object.assign(document.createElement("div"), { hidden: true }));
    (wings as typeof wings & Mover).moveBefore(this.frame, null);
    this.leaving = this.goodbye().finally(() => wings.remove());
  }

  async close() {
    this.closed = true;
    await this.leaving;
    this.lease?.end();
    void this.bridge?.close();
  }

  private readonly callTool: CallTool = async ({ name, arguments: given = {}, _meta }, { mcpReq }) => {
    if (!this.lease || this.showing.get().calls.length >= MAX_AT_ONCE)
      throw new Error(`An app may have ${MAX_AT_ONCE} calls under way at once.`);
    const call: Showing["calls"][number] = { decision: null };
    this.show({ calls: [...this.showing.get().calls, call] });
    const progressToken = _meta?.progressToken;
    const ticking = setInterval(() => {
      if (progressToken === undefined || this.closed) return;
      void mcpReq.notify({
        method: "notifications/progress",
        params: { progressToken, progress: Date.now() },
      });
    }, PROGRESS_MS);
    try {
      const asked = { tool: name, arguments: given } as NewAppCall;
      const result = await this.lease.call(asked, mcpReq.signal, (decision) => {
        call.decision = decision;
        this.show({});
      });
      return asMcp(result);
    } finally {
      clearInterval(ticking);
      this.show({ calls: this.showing.get().calls.filter((other) => other !== call) });
    }
  };

  /** One at a time, so that what the person has read cannot be swapped before they click. */
  private async put(offer: Offer | undefined) {
    if (!offer || this.showing.get().offer) return { isError: true };
    const taken = await new Promise<boolean>((answer) => this.show({ offer: { ...offer, answer } }));
    this.show({ offer: undefined });
    return { isError: !taken };
  }

  private show(news: Partial<Showing>) {
    this.showing.set({ ...this.showing.get(), ...news });
  }
}

function asContents({ uri, media_type, text, blob }: AppResourcePart) {
  return { uri, mimeType: media_type ?? undefined, ...(blob === null ? { text: text ?? "" } : { blob }) };
}

function asMcp({ content, structured, meta, is_error }: AppResult) {
  const result = {
    content,
    isError: is_error,
    ...(structured !== null && { structuredContent: structured }),
    ...(meta && { _meta: meta }),
  };
  return result as Awaited<ReturnType<CallTool>>;
}
