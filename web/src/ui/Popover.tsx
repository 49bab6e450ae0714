import { clsx } from "clsx";
import { Popover as Radix } from "radix-ui";
import type { ComponentProps, ReactElement } from "react";

type PopoverProps = ComponentProps<typeof Radix.Content> & {
  trigger: ReactElement;
  label: string;
  open?: boolean;
  onOpenChange?: (open: boolean) => void;
};

export function Popover({ trigger, label, open, onOpenChange, className, ...rest }: PopoverProps) {
  return (
    <Radix.Root open={open} onOpenChange={onOpenChange}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          aria-label={label}
          align="start"
          sideOffset={6}
          collisionPadding={8}
          {...rest}
          className={clsx(
            "floating max-h-(--radix-popper-available-height) max-w-[calc(100vw-1rem)] overflow-y-auto",
            className,
          )}
        />
      </Radix.Portal>
    </Radix.Root>
  );
}
