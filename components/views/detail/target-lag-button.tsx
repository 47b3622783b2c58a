'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Timer } from 'lucide-react';
import { useState, type ReactNode, type SubmitEvent } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/api/client';
import { useRoleDenial } from '@/components/api/session';
import { formatSeconds } from '@/components/format/numbers';
import { Button } from '@/components/ui/button';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import { Popover } from '@/components/ui/popover';
import { viewsContract, type ViewDetail } from '@/lib/api/contract/views';
import { LAG_UNITS, readLagEntry, toLagEntry, type LagUnit } from './target-lag';

export function TargetLagButton({ view }: { view: ViewDetail }): ReactNode {
  const [open, setOpen] = useState(false);
  const trigger = (
    <Button icon={Timer} disabledReason={useRoleDenial(viewsContract.setTargetLag)}>
      Edit target lag
    </Button>
  );
  return (
    <Popover trigger={trigger} label="Edit target lag" align="end" open={open} onOpenChange={setOpen}>
      <Form view={view} onSaved={() => setOpen(false)} />
    </Popover>
  );
}

function Form({ view, onSaved }: { view: ViewDetail; onSaved: () => void }): ReactNode {
  const queryClient = useQueryClient();
  const [entry, setEntry] = useState(() => toLagEntry(view.targetLagSeconds));
  const [problem, setProblem] = useState<string | null>(null);
  const save = useMutation(
    api.views.setTargetLag.mutationOptions({
      onError: (error) => setProblem(error.message),
      onSuccess: async (saved) => {
        await queryClient.invalidateQueries({ queryKey: api.views.key() });
        toast.success(`The target lag is now ${formatSeconds(saved.targetLagSeconds)}`);
        onSaved();
      },
    }),
  );

  function send(targetLagSeconds: number | null): void {
    setProblem(null);
    save.mutate({ connection: view.connection, id: view.id, targetLagSeconds });
  }

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const read = readLagEntry(entry);
    if ('error' in read) setProblem(read.error);
    else send(read.seconds);
  }

  return (
    <form onSubmit={submit} className="flex flex-col gap-3">
      <div className="grid grid-cols-2 gap-2">
        <Field label="Target lag" error={problem}>
          <Input
            inputMode="decimal"
            value={entry.amount}
            onChange={(event) => setEntry({ ...entry, amount: event.target.value })}
          />
        </Field>
        <Field label="Unit">
          <Select value={entry.unit} onChange={(event) => setEntry({ ...entry, unit: event.target.value as LagUnit })}>
            {Object.keys(LAG_UNITS).map((unit) => (
              <option key={unit}>{unit}</option>
            ))}
          </Select>
        </Field>
      </div>
      <p className="text-xs text-muted">
        The view turns stale once it has lacked a source change for longer than this. Its schedule stays as it is. The
        default is {formatSeconds(view.defaultTargetLagSeconds)}.
      </p>
      <div className="flex justify-end gap-2">
        {view.targetLagEdited && (
          <Button disabled={save.isPending} onClick={() => send(null)}>
            Use the default
          </Button>
        )}
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save
        </Button>
      </div>
    </form>
  );
}
