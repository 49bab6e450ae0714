import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ComponentProps, createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { ModelPicker } from "./ModelPicker";

function words(auto: ComponentProps<typeof ModelPicker>["auto"], fallback: object | null) {
  const client = new QueryClient();
  client.setQueryData(["platform"], { tiers: { max: { name: "openai:large", fast: true } } });
  client.setQueryData(["providers", "models"], { default: fallback, options: [] });
  const picker = createElement(ModelPicker, { value: null, onChange: () => {}, auto });
  return renderToStaticMarkup(createElement(QueryClientProvider, { client }, picker));
}

test("Auto names the tier's model, or else the agent's, or else the default", () => {
  const [usual, agentModel] = [{ name: "openai:usual" }, { name: "openai:own" }];
  expect(words({ tier: "max", agentModel }, usual)).toContain("Auto (max tier: large · fast)");
  expect(words({ tier: "low", agentModel }, usual)).toContain("Auto (low tier: own)");
  expect(words({ tier: "low" }, usual)).toContain("Auto (low tier: usual)");
  expect(words({ tier: "low" }, null)).toContain("Auto (low tier: no model yet)");
});
