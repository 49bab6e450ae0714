import { expect, test } from "vitest";
import type { EngineDetails, EngineStatus } from "@/api/schema";
import { optionsOf, readyOf } from "./offers";
import { engineWords, fixOf } from "./queries";

const on = (computer: string, state: EngineStatus["state"], more: Partial<EngineStatus> = {}) =>
  ({
    computer,
    computer_name: computer,
    state,
    fix: state === "ready" ? null : `Fix ${state}.`,
    models: null,
    ...more,
  }) as EngineStatus;

const codex = (ready_on: string | null, ...computers: EngineStatus[]): EngineDetails => ({
  id: "codex",
  title: "Codex",
  notice: "",
  ready_on,
  computers,
});

test("an engine that is ready elsewhere serves a run, but not a chat here", () => {
  const engine = codex("laptop", on("server", "not_installed"), on("laptop", "ready"));
  expect(fixOf(engine)).toBeNull();
  expect(readyOf([engine])[0]?.standing.computer).toBe("laptop");
  expect(fixOf(engine, "server")).toBe("On “server”: Fix not_installed. It is ready on “laptop”.");
  expect(readyOf([engine], "server")).toEqual([]);
});

test("the fix is that of the computer where least is missing, and one that is offline can be waited for", () => {
  const server = on("server", "not_installed");
  expect(fixOf(codex(null, server))).toBe("Fix not_installed.");
  expect(fixOf(codex(null, server, on("laptop", "signed_out")))).toBe("On “laptop”: Fix signed_out.");
  expect(fixOf(codex(null, server, on("laptop", "ready", { online: false })))).toBeNull();
});

test("its own default is offered once, and a model is called by its title", () => {
  const models = [
    { id: "default", title: "Recommended" },
    { id: "gpt/large", title: "Large" },
  ];
  const engine = codex("server", on("server", "ready", { models }));
  const choices = readyOf([engine])
    .flatMap(optionsOf)
    .map(({ choice }) => engineWords(choice, engine));
  expect(choices).toEqual(["Codex", "Codex · Large"]);
});
