import { day, moment } from "./dates";
import { createStore } from "./store";

const MINUTE_MS = 60_000;
const HOUR = 60;
const DAY = 24 * HOUR;

const minute = createStore(0);
setInterval(() => minute.set(minute.get() + 1), MINUTE_MS);

function ago(at: string) {
  const minutes = Math.floor((Date.now() - Date.parse(at)) / MINUTE_MS);
  if (minutes < 1) return "just now";
  if (minutes < HOUR) return `${minutes} min ago`;
  return minutes < DAY ? `${Math.floor(minutes / HOUR)} h ago` : day(at);
}

/** How long ago, kept current. After a day it is the date. */
export function Ago({ at }: { at: string }) {
  minute.useValue();
  return (
    <time dateTime={at} title={moment(at)}>
      {ago(at)}
    </time>
  );
}
