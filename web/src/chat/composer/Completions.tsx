import { Popover as Radix } from "radix-ui";
import type { RefObject } from "react";
import type { Completion } from "./useCompletion";

const reveal = (option: HTMLElement | null) => void option?.scrollIntoView({ block: "nearest" });

type CompletionsProps = { completion: Completion; over: RefObject<HTMLElement | null> };

/** The focus stays in the text, whose keys move through the list. */
export function Completions({ completion, over }: CompletionsProps) {
  const { id, matches, index, error, pick, close } = completion;
  if (matches.length === 0 && !error) return null;
  return (
    <Radix.Root open>
      <Radix.Anchor virtualRef={over} />
      <Radix.Portal>
        <Radix.Content
          id={id}
          role={error ? "alert" : "listbox"}
          aria-label="Completions"
          side="top"
          sideOffset={6}
          collisionPadding={8}
          onOpenAutoFocus={(event) => event.preventDefault()}
          onCloseAutoFocus={(event) => event.preventDefault()}
          onMouseDown={(event) => event.preventDefault()}
          onEscapeKeyDown={close}
          className="floating max-h-[min(19.5rem,var(--radix-popper-available-height))] w-(--radix-popper-anchor-width) scroll-py-1 overflow-y-auto p-1"
        >
          {error && <p className="px-2 py-1 text-muted">{error.message}</p>}
          {matches.map((match, place) => (
            <button
              key={match.text + match.resource?.uri}
              ref={place === index ? reveal : undefined}
              id={`${id}-${place}`}
              type="button"
              role="option"
              tabIndex={-1}
              aria-selected={place === index}
              onClick={() => pick(match)}
              className="option w-full text-left hover:bg-hover aria-selected:bg-selected"
            >
              {match.icon && <match.icon className="text-muted" />}
              <span className="truncate">{match.text}</span>
              {match.hint && <span className="flex-1 truncate text-muted text-xs"> {match.hint}</span>}
            </button>
          ))}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
