import { expect, test } from "vitest";
import { bareName, sourceOf, unlisted } from "./models";

const url = "http://localhost:8080/v1";
const hosted = { label: "GPT-5", provider: "OpenAI", choice: { name: "openai:gpt-5" } };
const local = { label: "qwen3:8b", provider: "localhost:8080", choice: { name: "qwen3:8b", base_url: url } };

const choices = (typed: string) =>
  unlisted(typed, [hosted, hosted, local].map(sourceOf), [hosted, local]).map(({ choice }) => choice);

test("a typed name is offered once at each provider, in that provider's spelling", () => {
  expect(choices(" mini ")).toEqual([{ name: "openai:mini" }, { name: "mini", base_url: url }]);
  expect(choices("openai:mini")[0]).toEqual({ name: "openai:mini" });
});

test("a name is not offered where it is already listed, nor is a blank one", () => {
  expect(choices("gpt-5")).toEqual([{ name: "gpt-5", base_url: url }]);
  expect(choices("  ")).toEqual([]);
});

test("only a provider's prefix is dropped from a name", () => {
  expect([hosted.choice, local.choice, { name: "ollama:qwen3:8b" }].map(bareName)).toEqual([
    "gpt-5",
    "qwen3:8b",
    "qwen3:8b",
  ]);
});
