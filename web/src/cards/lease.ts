import { QueryObserver } from "@tanstack/react-query";
import { cache } from "@/api/cache";
import { api, isGone, unwrap } from "@/api/client";
import type { AppCall, AppResult, NewAppCall } from "@/api/schema";

const HEARTBEAT_MS = 20_000;

type OnWait = (decision: string | null) => void;

/** An app's right to call. It is renewed from here until `end`, and the app never sees it. */
export class Lease {
  private readonly path: { lease: string };
  private readonly ending = new AbortController();
  private reading: Promise<unknown> = Promise.resolve();

  constructor(
    id: string,
    private readonly onLapse: () => void,
  ) {
    this.path = { lease: id };
    const renew = () => api.PUT("/api/v1/app-leases/{lease}", { params: { path: this.path } });
    const heartbeat = setInterval(() => renew().catch(this.check), HEARTBEAT_MS);
    this.ending.signal.addEventListener("abort", () => clearInterval(heartbeat));
    addEventListener("pagehide", () => this.end(), { signal: this.ending.signal });
  }

  end() {
    if (this.ending.signal.aborted) return;
    this.ending.abort();
    // If this is lost, the lease runs out by itself.
    api
      .DELETE("/api/v1/app-leases/{lease}", { params: { path: this.path }, keepalive: true })
      .catch(() => {});
  }

  /** `onWait` is told of the decision that it waits for, each time that may have changed. */
  async call(body: NewAppCall, cancelled: AbortSignal, onWait: OnWait): Promise<AppResult> {
    try {
      const params = { path: this.path };
      const call = await unwrap(api.POST("/api/v1/app-leases/{lease}/calls", { params, body }));
      return call.result ?? (await this.resultOf(call, cancelled, onWait));
    } catch (error) {
      this.check(error as Error);
      throw error;
    }
  }

  /** One at a time, since each holds one of the browser's few connections until its server answers. */
  read(uri: string) {
    const asked = { params: { path: this.path }, body: { uri } };
    const read = this.reading.then(() => unwrap(api.POST("/api/v1/app-leases/{lease}/resources", asked)));
    this.reading = read.catch(this.check);
    return read;
  }

  /** The tab's one stream says when to look again. Only the death of a server's process goes unannounced. */
  private resultOf({ id }: AppCall, cancelled: AbortSignal, onWait: OnWait) {
    const params = { path: { ...this.path, call: id } };
    const observer = new QueryObserver(cache, {
      queryKey: ["conversations", "app call", id],
      queryFn: () => unwrap(api.GET("/api/v1/app-leases/{lease}/calls/{call}", { params })),
      refetchInterval: HEARTBEAT_MS,
      gcTime: 0,
    });
    // Nobody is to approve what the app no longer waits for.
    const withdrawIfUnwanted = () => {
      if (cancelled.aborted && !this.ending.signal.aborted && observer.getCurrentResult().data?.decision)
        api.DELETE("/api/v1/app-leases/{lease}/calls/{call}", { params }).catch(this.check);
    };
    cancelled.addEventListener("abort", withdrawIfUnwanted);
    return new Promise<AppResult>((resolve, reject) =>
      observer.subscribe(({ data, error }) => {
        if (data?.result) resolve(data.result);
        else if (isGone(error)) reject(error);
        else if (data) onWait(data.decision);
        withdrawIfUnwanted();
      }),
    ).finally(() => observer.destroy());
  }

  private readonly check = (error: Error) => {
    if (!isGone(error) || this.ending.signal.aborted) return;
    this.end();
    this.onLapse();
  };
}
