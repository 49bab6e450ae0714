import { clsx } from "clsx";
import { BookOpen, Paperclip } from "lucide-react";
import type { Image } from "@/api/schema";
import { formatSize } from "@/files/sizes";
import { partsOf } from "@/runs/sheet/brief";
import { useSession } from "@/shell/session";
import { moment } from "@/ui/dates";
import { ForkButton } from "../history/ForkButton";
import type { MessageRow } from "../timeline/rows";
import { useOpened, useScene } from "../timeline/scene";
import { MESSAGE_LINES } from "./limits";
import { Pictures } from "./Pictures";

const MESSAGE_CHARS = MESSAGE_LINES * 100;

export function Message({ row: { key, event, waiting } }: { row: MessageRow }) {
  const { nameOf, conversation } = useScene();
  const mine = useSession().me.person.id === event.by;
  const [open, toggle] = useOpened(key);
  const brief = conversation.origin === "run" ? partsOf(event.text) : undefined;
  const text = brief?.words ?? event.text.trim();
  const skills = event.skills.map(({ name, text }) => ({ label: `Loaded the skill ${name}`, text }));
  const long = text.length > MESSAGE_CHARS || text.split("\n").length > MESSAGE_LINES;
  const scrolls = long && !open;
  return (
    <article
      aria-label={`Message from ${nameOf(event.by)}`}
      className="flex flex-col items-end gap-1 pt-3 pb-1"
    >
      {!mine && <p className="px-1 text-muted text-xs">{nameOf(event.by)}</p>}
      <Enclosed event={event} />
      <div
        onPointerEnter={({ currentTarget }) => currentTarget.setAttribute("title", moment(event.at))}
        className="max-w-[85%] rounded-xl bg-selected px-3.5 py-2"
      >
        <p
          dir="auto"
          tabIndex={scrolls ? 0 : undefined}
          style={scrolls ? { maxHeight: `${MESSAGE_LINES}lh` } : undefined}
          className={clsx("whitespace-pre-wrap text-base wrap-anywhere", scrolls && "overflow-y-auto pr-2")}
        >
          {text}
        </p>
        {long && (
          <button
            type="button"
            aria-expanded={open}
            onClick={toggle}
            className="font-medium text-xs/6 hover:underline"
          >
            {open ? "Collapse" : "Expand"}
          </button>
        )}
        {[...(brief?.added ?? []), ...skills].map(({ label, text }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two attachments can have one name
          <details key={index} className="mt-1 text-xs">
            <summary className="flex cursor-pointer items-center gap-1.5 py-1 font-medium hover:underline">
              <BookOpen className="size-3" />
              <span className="truncate">{label}</span>
            </summary>
            <p dir="auto" className="whitespace-pre-wrap border-line-strong border-l pl-2 wrap-anywhere">
              {text}
            </p>
          </details>
        ))}
      </div>
      <ForkButton seq={event.seq} />
      {waiting && <p className="px-1 text-muted text-xs">Not read yet</p>}
    </article>
  );
}

const FILE = "flex max-w-[85%] items-center gap-1.5 rounded-md border px-2 py-1 text-xs";

/** A picture that a person sent is both a file and, as the model is shown it, an attachment. */
function Enclosed({ event: { conversation, seq, attachments, files } }: Pick<MessageRow, "event">) {
  const sent = files.length > 0;
  const clip = <Paperclip role="img" aria-label="Attachment" className="size-3 text-muted" />;
  return (
    <>
      {sent && <Pictures images={attachments as Image[]} className="justify-end" />}
      {files.map(({ name, path, bytes }, index) => (
        <a
          key={path}
          href={`/api/v1/conversations/${conversation}/messages/${seq}/files/${index}`}
          download={name}
          className={`${FILE} hover:bg-hover`}
        >
          {clip}
          <span className="truncate">{name}</span>
          <span className="shrink-0 text-muted">{formatSize(bytes)}</span>
        </a>
      ))}
      {!sent &&
        attachments.map(({ name }) => (
          <p key={name} className={FILE}>
            {clip}
            <span className="truncate">{name}</span>
          </p>
        ))}
    </>
  );
}
