import { MutationObserver, QueryObserver } from "@tanstack/react-query";
import { expect, test, vi } from "vitest";
import { toast } from "@/ui/toast";
import { cache, refresh } from "./cache";

vi.mock("@/ui/toast");

test("changes heard during a read lead to one more read, even if that read was the first", async () => {
  const answers: ((value: string) => void)[] = [];
  const queryFn = () => new Promise<string>((answer) => answers.push(answer));
  const observer = new QueryObserver(cache, { queryKey: ["agents", "of", "p"], queryFn });
  observer.subscribe(() => {});

  const refreshed = Promise.all([refresh("agents"), refresh("agents"), refresh("agents")]);
  answers[0]?.("before the changes");
  await vi.waitFor(() => expect(answers).toHaveLength(2));
  answers[1]?.("after them");
  await refreshed;

  expect(observer.getCurrentResult().data).toBe("after them");
  expect(answers).toHaveLength(2);
});

test.each([
  { meta: undefined, closed: false, toasts: 1 },
  { meta: { inline: true }, closed: false, toasts: 0 },
  { meta: { inline: true }, closed: true, toasts: 1 },
  { meta: { quiet: true }, closed: true, toasts: 0 },
])("a failure with $meta makes $toasts toasts if its screen's being closed is $closed", async (given) => {
  vi.mocked(toast).mockClear();
  const mutationFn = () => Promise.reject(new Error("Refused."));
  const observer = new MutationObserver(cache, { mutationFn, meta: given.meta });
  const close = observer.subscribe(() => {});

  const saving = observer.mutate();
  if (given.closed) close();

  await expect(saving).rejects.toThrow("Refused.");
  expect(toast).toHaveBeenCalledTimes(given.toasts);
});
