import { Search } from "lucide-react";
import { type ComponentProps, useEffect, useState } from "react";
import { Input } from "@/ui/Field";
import { MAX_SEARCH_CHARS } from "./limits";

const TYPING_PAUSE_MS = 200;

type SearchBoxProps = ComponentProps<"input"> & { onSearch: (words: string) => void };

/** It reports what is typed after a pause. */
export function SearchBox({ onSearch, className, ...rest }: SearchBoxProps) {
  const [typed, setTyped] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => onSearch(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, onSearch]);
  return (
    <span className={`relative block ${className ?? ""}`}>
      <Search className="pointer-events-none absolute top-2 left-2.5 text-muted" />
      <Input
        type="search"
        aria-label="Search tasks"
        placeholder="Search"
        maxLength={MAX_SEARCH_CHARS}
        {...rest}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        className="pl-8"
      />
    </span>
  );
}
