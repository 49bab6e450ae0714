import { type RefObject, useEffect, useRef } from "react";

/**
 * A page loads anew when its files change. A script that the server adds to it says how far it is scrolled,
 * and asks at its start how far it was. `around` holds its frame.
 */
export function useKeptScroll(around: RefObject<HTMLElement | null>) {
  const scrolled = useRef([0, 0]);
  useEffect(() => {
    function hear({ source, data }: MessageEvent) {
      const wrapper = around.current?.querySelector("iframe")?.contentWindow;
      if (!wrapper?.length || source !== wrapper[0]) return;
      if (data === "scroll?") wrapper[0]?.postMessage({ scroll: scrolled.current }, "*");
      else if (Array.isArray(data?.scroll)) scrolled.current = data.scroll.slice(0, 2);
    }
    addEventListener("message", hear);
    return () => removeEventListener("message", hear);
  }, [around]);
}
