import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { buttonClass } from "@/ui/Button";
import { Logo } from "@/ui/Logo";

type AccountPageProps = {
  title: string;
  lead?: ReactNode;
  footer?: ReactNode;
  wide?: boolean;
  children?: ReactNode;
};

/** One card in the middle of the screen, for the pages on the way in. */
export function AccountPage({ title, lead, footer, wide, children }: AccountPageProps) {
  return (
    <main className="flex h-dvh flex-col items-center overflow-y-auto px-4 py-8 sm:pt-[10vh]">
      <title>{`${title} · Workyard`}</title>
      <div className={clsx("w-full space-y-6 wrap-anywhere", wide ? "max-w-lg" : "max-w-sm")}>
        <div className="flex flex-col items-center gap-2 text-balance text-center">
          <Logo className="mb-2 size-10" />
          <h1 className="font-semibold text-xl">{title}</h1>
          {lead && <p className="text-base text-muted">{lead}</p>}
        </div>
        {children && <div className="flex flex-col rounded-xl border bg-surface p-4 sm:p-6">{children}</div>}
        {footer && <div className="text-balance text-center text-muted">{footer}</div>}
      </div>
    </main>
  );
}

/** For a link that cannot be used. With no reason given, it came without its token. */
export function DeadLink({ reason }: { reason?: string }) {
  const home = (
    <Link to="/" className={buttonClass()}>
      Go to Workyard
    </Link>
  );
  return (
    <AccountPage
      title={reason ? "This link does not work" : "Open the link again"}
      lead={
        reason ??
        "Its secret part, after the #, is missing. A reload drops it, to keep it out of your history."
      }
      footer={home}
    />
  );
}
