import { Outlet } from "@tanstack/react-router";

export function Shell() {
  return (
    <main className="flex min-h-0 flex-1 md:p-2">
      <Outlet />
    </main>
  );
}
