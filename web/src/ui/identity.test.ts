import { Bot } from "lucide-react";
import { expect, test } from "vitest";
import { COLOURS, colourOf, iconOf } from "./identity";

test.each([null, "no-such-icon", "constructor"])("the icon %j becomes a bot", (name) => {
  expect(iconOf(name)).toBe(Bot);
});

test("a missing or unknown colour comes from the palette, and the id decides which", () => {
  const ids = Array.from({ length: 100 }, (_, index) => `a_${index}`);
  const colours = ids.map((id) => colourOf(null, id));
  expect(new Set(colours)).toEqual(new Set(COLOURS.values()));
  expect(ids.map((id) => colourOf("red; background: url(x)", id))).toEqual(colours);
});

test("a colour is a name from the palette or six hex digits", () => {
  expect([colourOf("teal", "a"), colourOf("#12AB34", "a")]).toEqual([COLOURS.get("teal"), "#12AB34"]);
});
