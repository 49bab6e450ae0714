import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent as lazy,
  redirect,
} from "@tanstack/react-router";
import { cache } from "./api/cache";
import { meQuery } from "./api/queries";
import { loadConversationView } from "./chat/later";
import { prefetchConversation } from "./chat/queries";
import { type Place, parsePlace } from "./files/place";
import { parseFilters, parseTab } from "./runs/place";
import { runQuery } from "./runs/queries";
import { EnterProject, Home } from "./shell/Home";
import { Missing } from "./shell/Missing";
import { prefetchCalendar, prefetchRuns, prefetchWorkbench } from "./shell/prefetch";
import { Shell } from "./shell/Shell";
import { SignedIn } from "./shell/SignedIn";
import { parseView, type View } from "./shell/widgets";
import { Failed } from "./ui/States";
import { type CalendarPlace, parseCalendarPlace } from "./workflows/place";

const root = createRootRoute({
  notFoundComponent: () => (
    <main className="flex h-dvh">
      <Missing what="page" />
    </main>
  ),
});

const account = [
  createRoute({
    getParentRoute: () => root,
    path: "/sign-in",
    // Only a path on this server, so that a link cannot send someone elsewhere once they have signed in.
    validateSearch: ({ next }): { next?: string } => ({
      next: typeof next === "string" && /^\/[a-z]/.test(next) ? next : undefined,
    }),
    component: lazy(() => import("./account/SignIn"), "SignIn"),
  }),
  createRoute({
    getParentRoute: () => root,
    path: "/welcome",
    component: lazy(() => import("./account/Welcome"), "Welcome"),
  }),
  createRoute({
    getParentRoute: () => root,
    path: "/invite",
    component: lazy(() => import("./account/Invite"), "Invite"),
  }),
  createRoute({
    getParentRoute: () => root,
    path: "/reset",
    component: lazy(() => import("./account/Reset"), "Reset"),
  }),
] as const;

// The loaders only start reads, so that they overlap each other and the loading of code. No read is awaited.
const signedIn = createRoute({
  getParentRoute: () => root,
  id: "signed-in",
  loader: () => void cache.prefetchQuery(meQuery),
  component: SignedIn,
});

const fullScreen = [
  createRoute({
    getParentRoute: () => signedIn,
    path: "/agents/new",
    component: lazy(() => import("./agents/Studio"), "Studio"),
  }),
  createRoute({
    getParentRoute: () => signedIn,
    path: "/setup",
    component: lazy(() => import("./setup/Setup"), "Setup"),
  }),
  createRoute({
    getParentRoute: () => signedIn,
    path: "/pair",
    component: lazy(() => import("./computers/Pair"), "Pair"),
  }),
] as const;

const shell = createRoute({ getParentRoute: () => signedIn, id: "shell", component: Shell });

/** One component serves this route and its children, so that the widgets live on from one conversation to the next. */
const workbench = createRoute({
  getParentRoute: () => shell,
  path: "/agents/$agent",
  validateSearch: (search): { view?: View; artifact?: string } & Place & CalendarPlace => ({
    view: parseView(search.view),
    artifact: typeof search.artifact === "string" ? search.artifact : undefined,
    ...parsePlace(search),
    ...parseCalendarPlace(search),
  }),
  // Unlike a loader, it runs when only the search changes, and when a pointer is on its way to the link.
  beforeLoad: ({ search }) => void (search.view === "calendar" && prefetchCalendar(search)),
  loader: ({ params }) => void prefetchWorkbench(params.agent),
  component: lazy(() => import("./shell/Workbench"), "Workbench"),
});

const runs = createRoute({
  getParentRoute: () => shell,
  path: "/runs",
  validateSearch: parseFilters,
  loader: ({ location }) => void prefetchRuns(parseFilters(location.search)),
  component: lazy(() => import("./runs/Runs"), "Runs"),
});

const tasks = createRoute({
  getParentRoute: () => shell,
  path: "/tasks",
  component: lazy(() => import("./tasks/Tasks"), "Tasks"),
});

const inShell = [
  runs.addChildren([
    createRoute({
      getParentRoute: () => runs,
      path: "$run",
      validateSearch: parseTab,
      // Reading a run that is at work takes a look at its folder, which is too much for a passing pointer.
      loader: ({ params, preload }) => void (preload || cache.prefetchQuery(runQuery(params.run))),
      component: lazy(() => import("./runs/sheet/RunSheet"), "RunSheet"),
    }),
  ]),
  createRoute({
    getParentRoute: () => shell,
    path: "/workspace",
    beforeLoad: () => {
      throw redirect({ to: "/runs", replace: true });
    },
  }),
  tasks.addChildren([createRoute({ getParentRoute: () => tasks, path: "$task" })]),
  createRoute({ getParentRoute: () => shell, path: "/", component: Home }),
  createRoute({ getParentRoute: () => shell, path: "/projects/$project", component: EnterProject }),
  createRoute({
    getParentRoute: () => shell,
    path: "/calendar",
    validateSearch: parseCalendarPlace,
    component: lazy(() => import("./workflows/Calendar"), "CalendarPage"),
  }),
  createRoute({
    getParentRoute: () => shell,
    path: "/decisions",
    component: lazy(() => import("./shell/Decisions"), "Decisions"),
  }),
  createRoute({
    getParentRoute: () => shell,
    path: "/agents/$agent/capabilities",
    component: lazy(() => import("./capabilities/CapabilitiesPage"), "CapabilitiesPage"),
  }),
  workbench.addChildren([
    createRoute({
      getParentRoute: () => workbench,
      path: "c/$conversation",
      loader({ params }) {
        prefetchConversation(params.conversation);
        return loadConversationView();
      },
    }),
  ]),
  createRoute({
    getParentRoute: () => shell,
    path: "/mcp/callback/$",
    component: lazy(() => import("./mcp/Callback"), "Callback"),
  }),
  createRoute({
    getParentRoute: () => shell,
    path: "/settings",
    beforeLoad: () => {
      throw redirect({ to: "/settings/$section", params: { section: "account" }, replace: true });
    },
  }),
  createRoute({
    getParentRoute: () => shell,
    path: "/settings/$section",
    component: lazy(() => import("./settings/Settings"), "Settings"),
  }),
] as const;

export const router = createRouter({
  routeTree: root.addChildren([
    ...account,
    signedIn.addChildren([...fullScreen, shell.addChildren(inShell)]),
  ]),
  defaultPreload: "intent",
  defaultErrorComponent: ({ error }) => <Failed error={error as Error} onRetry={() => location.reload()} />,
  defaultNotFoundComponent: () => <Missing what="page" />,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
