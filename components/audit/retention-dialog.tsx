'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/api/client';
import { Field } from '@/components/ui/field';
import { FormDialog } from '@/components/ui/form-dialog';
import { Input } from '@/components/ui/input';
import { MAX_RETENTION_DAYS, MIN_RETENTION_DAYS } from '@/lib/audit/schema';

export function RetentionDialog({ days, onClose }: { days: number; onClose: () => void }): ReactNode {
  const queryClient = useQueryClient();
  const [text, setText] = useState(String(days));
  const save = useMutation(
    api.audit.saveSettings.mutationOptions({
      onSuccess: async ({ retentionDays }) => {
        await queryClient.invalidateQueries({ queryKey: api.audit.key() });
        toast.success(`Entries are kept for ${retentionDays} days`);
        onClose();
      },
    }),
  );
  return (
    <FormDialog
      title="Retention of the audit log"
      description="Older entries are deleted within ten minutes, for good. Export those that you need first."
      verb="Save retention"
      mutation={save}
      onClose={onClose}
      onSubmit={() => save.mutate({ retentionDays: Number(text) })}
    >
      <Field label="Days to keep an entry" hint={`From ${MIN_RETENTION_DAYS} to ${MAX_RETENTION_DAYS}.`}>
        <Input
          type="number"
          required
          min={MIN_RETENTION_DAYS}
          max={MAX_RETENTION_DAYS}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </Field>
    </FormDialog>
  );
}
