import { fileURLToPath } from "node:url";
import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const RUNS_PAGE = /src\/runs\/(Runs|Board|History|RunRow|QueueControls|NotifyButton|controls)\.tsx$/;
/** With what the Constellation and the forms share with the timeline, for which they would fetch all of that. */
const NEW_CHAT = /src\/(shell\/Workbench\.tsx|packages\/(Face\.tsx|queries\.ts)|ui\/Form\.tsx)$/;

export default defineConfig({
  plugins: [react(), tailwind()],
  resolve: { alias: { "@": fileURLToPath(new URL("src", import.meta.url)) } },
  build: {
    outDir: "../src/workyard/server/static",
    emptyOutDir: true,
    // The server reads it, to tell the browser at once which scripts a page will need.
    manifest: "manifest.json",
    rolldownOptions: {
      output: {
        // A first load is these few scripts. Each takes what its module imports and no earlier one has taken.
        // Left alone, every module that two pages share would be a request of its own.
        codeSplitting: {
          groups: [
            { name: "start", tags: ["$initial"] },
            // The Runs page keeps its own modules, and leaves to `app` those that it shares with the chat.
            { name: "runs", test: RUNS_PAGE, includeDependenciesRecursively: false },
            { name: "app", test: /src\/(app|runs\/Runs)\.tsx$/ },
            { name: "workbench", test: NEW_CHAT },
            { name: "markdown", test: /src\/chat\/markdown\/Markdown\.tsx$/ },
            { name: "timeline", test: /src\/chat\/ConversationView\.tsx$/ },
          ],
        },
      },
    },
    // The content security policy refuses fonts in data: URLs.
    assetsInlineLimit: 0,
    cssCodeSplit: false,
    // The first versions with light-dark(), which every colour token uses.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
  },
});
