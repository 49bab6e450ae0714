import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { IconButton } from "@/ui/Button";

/** Something to type in a terminal. */
export function Command({ children }: { children: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <div className="flex min-h-8 items-center gap-2 rounded-md bg-sunken py-1 pr-1 pl-2.5 text-left">
      <code className="min-w-0 flex-1 font-mono text-ink text-xs wrap-anywhere">
        {/* A line would otherwise break between a flag's dashes and its name. */}
        {children.split(" ").map((word, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a word can come twice
          <span key={index} className="inline-block whitespace-pre-wrap">{`${word} `}</span>
        ))}
      </code>
      {/* A page has no clipboard over plain HTTP, except on localhost. */}
      {isSecureContext && (
        <IconButton
          size="sm"
          icon={copied ? Check : Copy}
          label={copied ? "Copied" : "Copy the command"}
          onClick={() => navigator.clipboard.writeText(children).then(() => setCopied(true))}
        />
      )}
    </div>
  );
}
