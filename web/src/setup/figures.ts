import type { ModelFacts, Price } from "@/api/schema";

export const inTokens = (count: number) =>
  count.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });

const dollars = (amount: number) =>
  `$${Number.isInteger(amount) || amount < 0.1 ? Number(amount.toPrecision(3)) : amount.toFixed(2)}`;

/** For a million tokens in, and a million out. */
export const inDollars = ({ input, output }: Price) => `${dollars(input)} / ${dollars(output)}`;

/** What a model costs and holds with no mode turned on. */
export function figuresOf({ price, long_context, context_window }: ModelFacts) {
  const size = long_context?.above ?? context_window;
  return [price && inDollars(price), size && inTokens(size)].filter(Boolean).join(" · ");
}
