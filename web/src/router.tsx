import {
  createRootRoute,
  createRoute,
  createRouter,
  Link,
  lazyRouteComponent as lazy,
  redirect,
} from "@tanstack/react-router";
import { Compass } from "lucide-react";
import { Home } from "./shell/Home";
import { Shell } from "./shell/Shell";
import { SignedIn } from "./shell/SignedIn";
import { buttonClass } from "./ui/Button";
import { Empty, Failed } from "./ui/States";

const root = createRootRoute();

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

const signedIn = createRoute({ getParentRoute: () => root, id: "signed-in", component: SignedIn });

const fullScreen = [
  createRoute({
    getParentRoute: () => signedIn,
    path: "/setup",
    component: lazy(() => import("./setup/Setup"), "Setup"),
  }),
] as const;

const shell = createRoute({ getParentRoute: () => signedIn, id: "shell", component: Shell });

/** One component serves this route and its children, so that the widgets live on from one conversation to the next. */
const workbench = createRoute({
  getParentRoute: () => shell,
  path: "/agents/$agent",
  validateSearch: ({ view }): { view?: "config" | "files" } => ({
    view: view === "config" || view === "files" ? view : undefined,
  }),
  component: lazy(() => import("./shell/Workbench"), "Workbench"),
});

const inShell = [
  createRoute({ getParentRoute: () => shell, path: "/", component: Home }),
  workbench.addChildren([createRoute({ getParentRoute: () => workbench, path: "c/$conversation" })]),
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
  defaultNotFoundComponent: () => (
    <Empty
      icon={Compass}
      title="There is no such page"
      action={
        <Link to="/" className={buttonClass()}>
          Go to chat
        </Link>
      }
    />
  ),
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
