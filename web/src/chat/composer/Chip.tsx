import { clsx } from "clsx";
import { ChevronDown, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { buttonClass } from "@/ui/Button";

/** A setting's present value, which opens to change it. */
export function Chip({
  icon: Icon,
  className,
  children,
  ...rest
}: ComponentProps<"button"> & { icon: LucideIcon }) {
  return (
    <button
      type="button"
      {...rest}
      className={clsx(buttonClass({ variant: "ghost", size: "sm" }), "min-w-0 max-w-full", className)}
    >
      <Icon className="size-3.5!" />
      <span className="truncate">{children}</span>
      <ChevronDown className="-ml-0.5 size-3!" />
    </button>
  );
}
