import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { cache } from "./api/cache";
import { router } from "./router";
import { TooltipProvider } from "./ui/Tooltip";
import { Toasts } from "./ui/toast";

const app = (
  <StrictMode>
    <QueryClientProvider client={cache}>
      <TooltipProvider delayDuration={400} disableHoverableContent>
        <RouterProvider router={router} />
        <Toasts />
      </TooltipProvider>
    </QueryClientProvider>
  </StrictMode>
);

// With the first page's code at hand, it is drawn in one pass. That code imports this script, so an `await`
// here would never end.
void router.load().then(() => createRoot(document.getElementById("root") as HTMLElement).render(app));
