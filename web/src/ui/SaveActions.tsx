import { Button } from "./Button";
import { DialogActions } from "./Dialog";
import { Notice } from "./Notice";

type SaveActionsProps = { saving: { error: Error | null; isPending: boolean }; onCancel: () => void };

/** The foot of a dialog's form, under the reason why it was refused. */
export function SaveActions({ saving, onCancel }: SaveActionsProps) {
  return (
    <>
      <Notice>{saving.error?.message}</Notice>
      <DialogActions>
        <Button onClick={onCancel}>Cancel</Button>
        <Button type="submit" variant="primary" busy={saving.isPending}>
          Save
        </Button>
      </DialogActions>
    </>
  );
}
