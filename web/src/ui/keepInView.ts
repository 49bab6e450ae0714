/** The ref of a strip's current tab. It is scrolled into view, and again whenever the strip is resized. */
export function keepInView(tab: HTMLElement | null) {
  if (!tab?.parentElement) return;
  const observer = new ResizeObserver(() => tab.scrollIntoView({ block: "nearest", inline: "nearest" }));
  observer.observe(tab.parentElement);
  return () => observer.disconnect();
}
