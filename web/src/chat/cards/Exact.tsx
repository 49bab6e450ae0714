/** Controls, format characters, odd spaces and whatever else draws as nothing, bar tabs and line ends. */
const HIDDEN = /((?![\t\n ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

const codePoint = (character: string) =>
  `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;

/** Text that a person must be able to judge by eye: no character in it can hide, or reorder the rest. */
export function Exact({ text }: { text: string }) {
  const pieces = text.split(HIDDEN).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <mark
        // biome-ignore lint/suspicious/noArrayIndexKey: the pieces have only their order
        key={index}
        className="mx-px rounded-sm border border-warning bg-warning-soft px-0.5 text-warning"
      >
        {codePoint(piece)}
      </mark>
    ),
  );
  return <>{pieces}</>;
}
