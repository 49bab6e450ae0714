import createClient from "openapi-fetch";
import type { paths } from "./schema";

export class ApiError extends Error {
  /** The HTTP status, or 0 if no answer came. */
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

/** It was deleted, or this person may not see it. The server answers both alike. */
export const isGone = (error: Error | null) => error instanceof ApiError && error.status === 404;

/** A page on another site cannot send this header, so the server asks for it with every change. */
export const api = createClient<paths>({ headers: { "X-Workyard": "1" } });

api.use({
  async onResponse({ response }) {
    if (response.ok) return;
    // A proxy in front of the server answers in its own format.
    const body = await response.json().catch(() => null);
    throw new ApiError(body?.error ?? `The server answered with status ${response.status}.`, response.status);
  },
  onError: ({ request }) =>
    request.signal.aborted ? undefined : new ApiError("The server cannot be reached.", 0),
});

/** The body of a successful answer: `unwrap(api.GET("/api/v1/projects"))`. Any other throws an ApiError. */
export async function unwrap<T>(answer: Promise<{ data?: T }>): Promise<T> {
  return (await answer).data as T;
}

/** Options that send a file as the raw body: `api.PUT(path, { params, ...bytes(file) })`. */
export function bytes(file: Blob) {
  return { body: "", bodySerializer: () => file, headers: { "Content-Type": "application/octet-stream" } };
}

/** Whether this page's address is one that works only on the computer that shows it. */
export const isLoopback = () => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(location.hostname);
