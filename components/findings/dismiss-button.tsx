'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { EyeOff, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { api, client } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { Button } from '@/components/ui/button';
import { Field } from '@/components/ui/field';
import { FormDialog } from '@/components/ui/form-dialog';
import { Textarea } from '@/components/ui/input';
import { findingsContract } from '@/lib/api/contract/findings';
import type { ListedFinding } from '@/lib/doctor/lint/schema';

/** Dismisses an open finding, and restores a dismissed one. */
export function DismissButton({ finding }: { finding: ListedFinding }): ReactNode {
  const input = { connection: useConnection().id, finding: finding.id };
  const queryClient = useQueryClient();
  const [isAsking, setAsking] = useState(false);
  const denial = useRoleDenial(findingsContract.dismiss);
  const reload = (): Promise<void> => queryClient.invalidateQueries({ queryKey: api.findings.key() });
  const subject = `${finding.code} in ${finding.view}`;

  const restore = useMutation({
    mutationFn: () => client.findings.restore(input),
    onSuccess: reload,
    onError: (error) => void toast.error(error.message),
  });
  const dismiss = useMutation({
    mutationFn: (reason: string) => client.findings.dismiss({ ...input, reason }),
    onSuccess: async () => {
      setAsking(false);
      toast.success(`Dismissed ${subject}`, { action: { label: 'Undo', onClick: () => restore.mutate() } });
      await reload();
    },
  });

  if (finding.dismissal) {
    return (
      <Button
        size="sm"
        icon={Undo2}
        aria-label={`Restore ${subject}`}
        disabledReason={denial}
        busy={restore.isPending}
        onClick={() => restore.mutate()}
      >
        Restore
      </Button>
    );
  }
  return (
    <>
      <Button
        size="sm"
        icon={EyeOff}
        aria-label={`Dismiss ${subject}`}
        disabledReason={denial}
        onClick={() => setAsking(true)}
      >
        Dismiss
      </Button>
      {isAsking && (
        <FormDialog
          title="Dismiss this finding"
          description={`${subject} stays hidden for everyone, until it is restored or becomes more severe.`}
          verb="Dismiss"
          mutation={dismiss}
          onSubmit={(text) => dismiss.mutate(text('reason'))}
          onClose={() => {
            setAsking(false);
            dismiss.reset();
          }}
        >
          <Field label="Reason" hint="Shown with the finding, and kept in the audit log.">
            <Textarea name="reason" required rows={3} maxLength={1000} placeholder="Why it does no harm here" />
          </Field>
        </FormDialog>
      )}
    </>
  );
}
