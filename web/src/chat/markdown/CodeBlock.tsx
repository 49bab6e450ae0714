import { useMutation } from "@tanstack/react-query";
import { Check, Copy } from "lucide-react";
import { lazy, memo, Suspense } from "react";
import { IconButton } from "@/ui/Button";

const Highlighted = lazy(async () => {
  // Its grammars would hold up the frame that first shows the code.
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return { default: (await import("./Highlighted")).Highlighted };
});

const MAX_HIGHLIGHTED_CHARS = 20_000;

export const CodeBlock = memo(function CodeBlock({ code, language }: { code: string; language?: string }) {
  const copy = useMutation({ mutationFn: () => navigator.clipboard.writeText(code) });
  return (
    <div className="overflow-hidden rounded-lg border bg-sunken">
      <div className="flex h-8 items-center justify-between border-b pr-1 pl-3 text-muted text-xs">
        <span className="truncate">{language}</span>
        {/* A browser has a clipboard only for https and localhost. */}
        {isSecureContext && (
          <IconButton
            size="sm"
            icon={copy.isSuccess ? Check : Copy}
            label="Copy code"
            onClick={() => copy.mutate()}
            onBlur={copy.reset}
          />
        )}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard */}
      <pre tabIndex={0} className="overflow-x-auto px-3 py-2 text-ink text-xs/5 -outline-offset-2">
        {language && code.length <= MAX_HIGHLIGHTED_CHARS ? (
          <Suspense fallback={code}>
            <Highlighted code={code} language={language} />
          </Suspense>
        ) : (
          code
        )}
      </pre>
    </div>
  );
});
