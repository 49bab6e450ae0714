import type { ComponentProps } from "react";

/** Submitting calls `onSubmit` and stays on the page. */
export function Form({
  onSubmit,
  ...rest
}: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: () => void }) {
  return (
    <form
      {...rest}
      onSubmit={(event) => {
        event.preventDefault();
        // React passes an event from a dialog's form on to any form that rendered the dialog.
        if (event.target === event.currentTarget) onSubmit();
      }}
    />
  );
}
