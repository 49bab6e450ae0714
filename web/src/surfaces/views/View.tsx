import { File, FileQuestion, LayoutDashboard } from "lucide-react";
import { lazy } from "react";
import type { Artifact, Canvas } from "@/api/schema";
import { Empty } from "@/ui/States";
import { nameOf } from "../paths";
import { Board } from "./Board";
import { Code } from "./Code";
import { Frame } from "./Frame";
import { Grid } from "./Grid";
import { Picture } from "./Picture";
import { Prose } from "./Prose";
import { Slides } from "./Slides";
import "./views.css";

const Pdf = lazy(async () => ({ default: (await import("./Pdf")).Pdf }));

export function View({ artifact }: { artifact: Artifact }) {
  const { workspace, path, kind, bytes, url, text, table, canvas } = artifact;
  if (canvas) return <Bundle workspace={workspace} canvas={canvas} />;
  if (bytes === 0) return <Empty icon={File} title="This file is empty" />;
  if (kind === "markdown") return <Prose artifact={artifact} />;
  if (kind === "table" && table) return <Grid table={table} />;
  if (url && kind === "pdf") return <Pdf url={url} />;
  if (url && kind === "html") return <Frame url={url} name={nameOf(path)} />;
  if (url && (kind === "image" || kind === "svg")) return <Picture url={url} path={path} />;
  if (typeof text === "string") return <Code path={path} text={text} />;
  return (
    <Empty icon={FileQuestion} title="No preview">
      Download this file to open it.
    </Empty>
  );
}

function Bundle({ workspace, canvas: { editor, documents } }: { workspace: string; canvas: Canvas }) {
  const shown = documents.filter(({ skip }) => !skip || editor !== "slides");
  if (shown.length === 0) {
    return (
      <Empty icon={LayoutDashboard} title="This canvas is empty">
        {documents.length > 0
          ? "Its manifest skips every slide."
          : "Its documents will appear as they are written."}
      </Empty>
    );
  }
  const Editor = editor === "slides" ? Slides : Board;
  return <Editor workspace={workspace} documents={shown} />;
}
