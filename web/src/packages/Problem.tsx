import { clsx } from "clsx";
import { Ticked } from "@/ui/Ticked";

/** What is wrong with a package or a server. */
export function Problem({ text, className }: { text?: string | null; className?: string }) {
  if (!text) return null;
  return (
    <p className={clsx("whitespace-pre-wrap text-danger", className)}>
      <Ticked text={text} />
    </p>
  );
}
