import { QueryObserver } from "@tanstack/react-query";
import { expect, test, vi } from "vitest";
import { cache, refresh } from "./cache";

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
