import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, MouseEvent } from "react";
import { Spinner } from "./Spinner";
import { type Side, Tooltip } from "./Tooltip";

const BASE =
  "inline-flex shrink-0 select-none items-center justify-center gap-1.5 whitespace-nowrap rounded-md " +
  "font-medium disabled:pointer-events-none disabled:opacity-50";

const VARIANTS = {
  primary: "bg-accent text-on-accent hover:brightness-110",
  secondary: "border border-line-strong text-ink hover:bg-hover",
  ghost: "text-muted hover:bg-hover hover:text-ink aria-expanded:bg-selected aria-pressed:bg-selected",
  danger: "bg-danger text-on-accent hover:brightness-110",
};

const SIZES = { sm: "h-7 px-2 text-xs", md: "h-8 px-3 text-sm", lg: "h-10 px-4 text-base" };
const SQUARES = { sm: "size-6", md: "size-8", lg: "size-10" };

type Look = { variant?: keyof typeof VARIANTS; size?: keyof typeof SIZES };

/** For a link that should look like a button. */
export function buttonClass({ variant = "secondary", size = "md" }: Look = {}) {
  return clsx(BASE, VARIANTS[variant], SIZES[size]);
}

/** A double click's second half would act again, or on what has taken the first one's place, such as the next approval. */
export function ignoreSecondClick(event: MouseEvent) {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

type ButtonProps = ComponentProps<"button"> & Look & { icon?: LucideIcon; busy?: boolean };

export function Button({ variant, size, icon: Icon, busy, className, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      onClickCapture={ignoreSecondClick}
      {...rest}
      disabled={rest.disabled || busy}
      className={clsx(buttonClass({ variant, size }), className)}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

type IconButtonProps = Omit<ButtonProps, "children"> & { icon: LucideIcon; label: string; side?: Side };

/** Its label is both its accessible name and its tooltip. */
export function IconButton(props: IconButtonProps) {
  const { variant = "ghost", size = "md", icon: Icon, label, side, busy, className, ...rest } = props;
  return (
    <Tooltip label={label} side={side}>
      <button
        type="button"
        aria-label={label}
        // One that is never busy, such as Zoom in, is meant to be clicked in a row.
        onClickCapture={busy === undefined ? undefined : ignoreSecondClick}
        {...rest}
        disabled={rest.disabled || busy}
        className={clsx(BASE, VARIANTS[variant], SQUARES[size], className)}
      >
        {busy ? <Spinner /> : <Icon />}
      </button>
    </Tooltip>
  );
}
