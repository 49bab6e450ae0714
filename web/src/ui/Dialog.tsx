import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ComponentProps, type ReactNode, type SyntheticEvent, useRef, useState } from "react";
import { Button } from "./Button";
import { Notice } from "./Notice";

type ModalProps = ComponentProps<typeof Radix.Content> & { onClose: () => void };

/** A bare box over the page, open for as long as it is rendered. It must hold a ModalTitle. */
export function Modal({ onClose, className, ...rest }: ModalProps) {
  const [opener] = useState(document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-50 flex items-start justify-center overflow-y-auto bg-scrim p-3 sm:pt-[14vh]">
          <Radix.Content
            aria-describedby={undefined}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
            {...rest}
            className={clsx("floating relative w-full", className)}
          />
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const ModalTitle = Radix.Title;

type DialogProps = {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  /** Whether closing would lose something. By default, whether text was typed into one of its forms. */
  unsaved?: boolean;
  onClose: () => void;
  children: ReactNode;
};

/** Open for as long as it is rendered, so each opening starts with fresh state. */
export function Dialog({ title, description, wide, unsaved, onClose, children }: DialogProps) {
  const box = useRef<HTMLDivElement>(null);
  const [typedIn] = useState(new Map<TextField, HTMLFormElement>());
  const [leaving, setLeaving] = useState(false);
  const noteTyping = ({ target }: SyntheticEvent) => {
    // React also passes on the events of the dialogs and menus that this one has opened.
    if (isTextField(target) && target.form && box.current?.contains(target)) typedIn.set(target, target.form);
  };
  const holdsText = () => [...typedIn].some(([field, form]) => form.isConnected && field.value.trim());
  return (
    <Modal
      ref={box}
      onClose={() => ((unsaved ?? holdsText()) ? setLeaving(true) : onClose())}
      onInput={noteTyping}
      // A click that misses must not take a form away, or a secret that is shown only once.
      onInteractOutside={(event) => box.current?.querySelector("form, textarea") && event.preventDefault()}
      className={clsx("flex flex-col gap-4 p-5", wide ? "max-w-2xl" : "max-w-md")}
    >
      <div className="space-y-1 wrap-anywhere">
        <ModalTitle className="pr-8 font-semibold text-lg">{title}</ModalTitle>
        {description && <div className="text-muted">{description}</div>}
      </div>
      {children}
      <Radix.Close
        aria-label="Close"
        className="absolute top-4 right-4 rounded-md p-2 text-muted hover:bg-hover"
      >
        <X />
      </Radix.Close>
      {leaving && <ConfirmDiscard onDiscard={onClose} onClose={() => setLeaving(false)} />}
    </Modal>
  );
}

type TextField = HTMLInputElement | HTMLTextAreaElement;

const isTextField = (target: EventTarget): target is TextField =>
  target instanceof Element && target.matches("textarea, input:not([type=checkbox], [type=radio])");

export function ConfirmDiscard({ onDiscard, onClose }: { onDiscard: () => void; onClose: () => void }) {
  return (
    <Confirm
      title="Discard your changes?"
      action="Discard"
      onConfirm={async () => onDiscard()}
      onClose={onClose}
    >
      They have not been saved.
    </Confirm>
  );
}

export function DialogActions({ children }: { children: ReactNode }) {
  return <div className="flex justify-end gap-2 pt-1">{children}</div>;
}

type FootProps = ComponentProps<typeof Button> & { error?: Error | null; onCancel: () => void };

/** Cancel and one action, under the reason why that was refused. With no `onClick`, the action submits its form. */
export function DialogFoot({ error, onCancel, ...action }: FootProps) {
  return (
    <>
      <Notice>{error?.message}</Notice>
      <DialogActions>
        <Button onClick={onCancel}>Cancel</Button>
        <Button type={action.onClick ? "button" : "submit"} variant="primary" {...action} />
      </DialogActions>
    </>
  );
}

type ConfirmProps = {
  title: string;
  /** The button's words, such as "Delete agent". */
  action: string;
  variant?: "danger" | "primary";
  onConfirm: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
};

/** Closes once `onConfirm` succeeds. If that fails, it stays and says why. */
export function Confirm({ title, action, variant = "danger", onConfirm, onClose, children }: ConfirmProps) {
  const confirm = useMutation({ mutationFn: onConfirm, onSuccess: onClose, meta: { inline: true } });
  return (
    <Dialog title={title} description={children} onClose={onClose}>
      <DialogFoot
        error={confirm.error}
        variant={variant}
        busy={confirm.isPending}
        onClick={() => confirm.mutate()}
        onCancel={onClose}
      >
        {action}
      </DialogFoot>
    </Dialog>
  );
}
