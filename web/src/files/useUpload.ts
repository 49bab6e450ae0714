import { useMutation } from "@tanstack/react-query";
import { cache, refresh } from "@/api/cache";
import { api, bytes } from "@/api/client";
import { toast } from "@/ui/toast";
import { within } from "./place";
import { folderQuery } from "./queries";
import { formatSize, MAX_UPLOAD_BYTES } from "./sizes";

type Batch = { folder: string; files: File[]; overwrite?: boolean };

/** Sends each file that it can. The result has the files that need leave to overwrite, and why any failed. */
export function useUpload(workspace: string) {
  return useMutation({
    async mutationFn({ folder, files, overwrite = false }: Batch) {
      const { entries } = await cache.fetchQuery(folderQuery(workspace, folder));
      const clashes: File[] = [];
      const problems: string[] = [];
      for (const file of files) {
        const params = { path: { workspace }, query: { path: within(folder, file.name), overwrite } };
        if (file.size > MAX_UPLOAD_BYTES) {
          problems.push(`${file.name} is over the limit of ${formatSize(MAX_UPLOAD_BYTES)} for an upload.`);
        } else if (!overwrite && entries.some(({ name }) => name === file.name)) {
          clashes.push(file);
        } else {
          await api
            .PUT("/api/v1/workspaces/{workspace}/files/content", { params, ...bytes(file) })
            .catch((error: Error) => problems.push(`${file.name} was not uploaded. ${error.message}`));
        }
      }
      const sent = files.length - clashes.length - problems.length;
      if (sent > 0) toast(sent === 1 ? "Uploaded 1 file." : `Uploaded ${sent} files.`);
      return { clashes, problems };
    },
    onSuccess: () => refresh("workspaces"),
  });
}
