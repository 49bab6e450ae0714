import { type ComponentProps, useEffect, useState } from "react";
import { Page, useApproach } from "@/surfaces/views/Frame";
import { Pane } from "@/surfaces/views/parts";
import { Spinner } from "@/ui/Spinner";
import { useLooks } from "./looks";

type FramedProps = { url: string; name: string; height?: number; onLoad: (frame: HTMLIFrameElement) => void };

/** With no height, it fills its column. */
export function Framed({ url, name, height, onLoad }: FramedProps) {
  const [inert, around] = useApproach();
  const [loaded, setLoaded] = useState(false);
  return (
    <Pane {...around} label={`Page of ${name}`}>
      <Page
        url={url}
        name={name}
        inert={inert}
        className="block w-full"
        style={{ height: height ?? "100%" }}
        onLoad={({ currentTarget }) => {
          setLoaded(true);
          onLoad(currentTarget);
        }}
      />
      {!loaded && (
        <Spinner label="Opening" className="pointer-events-none absolute inset-0 m-auto text-muted" />
      )}
    </Pane>
  );
}

type FedProps = Omit<ComponentProps<typeof Framed>, "onLoad"> & { call?: object };

/** A package's page. It is told things, and nothing listens to it. */
export function Fed({ url, call, ...rest }: FedProps) {
  const looks = useLooks();
  // A page starts anew when its package changes, but not for a fresh pass.
  const [opened, open] = useState(url);
  if (versionOf(opened) !== versionOf(url)) open(url);
  const [loaded, setLoaded] = useState<{ page: Window | null }>();
  useEffect(() => loaded?.page?.postMessage({ ...looks, call }, "*"), [loaded, looks, call]);
  return <Framed {...rest} url={opened} onLoad={(frame) => setLoaded({ page: frame.contentWindow })} />;
}

const versionOf = (url: string) => url.split("/").slice(3).join("/");
