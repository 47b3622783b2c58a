'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { BellOff } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { formatInstant } from '@/components/format/instants';
import { Button } from '@/components/ui/button';
import { Field } from '@/components/ui/field';
import { FormDialog } from '@/components/ui/form-dialog';
import { Input, Select } from '@/components/ui/input';
import { ALERT_KINDS, KINDS, type Alert, type SilenceInput } from '@/lib/alerts/schema';
import { contract } from '@/lib/api/contract/contract';
import { HOUR_SECONDS } from '@/lib/core/time';

const DURATIONS = { '1 hour': 1, '4 hours': 4, '1 day': 24, '3 days': 72, '1 week': 168, '30 days': 720 };

type Subject = Pick<SilenceInput, 'alert' | 'view' | 'kind'>;

/** By label. */
function scopesOf(connection: string, alert?: Alert): Map<string, Subject> {
  const scopes = new Map<string, Subject>();
  if (alert) scopes.set('Only this alert', { alert: alert.id });
  if (alert?.view) scopes.set(`Every alert of ${alert.view}`, { view: alert.view });
  scopes.set(`Every alert of the connection ${connection}`, {});
  for (const kind of alert ? [alert.kind] : ALERT_KINDS) scopes.set(`Every "${KINDS[kind].label}" alert`, { kind });
  return scopes;
}

/** Without an alert, it silences the connection or a kind ahead of time. */
export function SilenceButton({ alert }: { alert?: Alert }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button
        icon={BellOff}
        size={alert ? 'sm' : 'md'}
        aria-label={alert && `Silence: ${alert.title}`}
        disabledReason={useRoleDenial(contract.alerts.silence)}
        onClick={() => setOpen(true)}
      >
        {alert ? 'Silence' : 'New silence'}
      </Button>
      {isOpen && <SilenceDialog alert={alert} onClose={() => setOpen(false)} />}
    </>
  );
}

function SilenceDialog({ alert, onClose }: { alert?: Alert; onClose: () => void }): ReactNode {
  const queryClient = useQueryClient();
  const connection = useConnection().id;
  const [scopes] = useState(() => scopesOf(connection, alert));
  const [scope, setScope] = useState([...scopes.keys()][0] ?? '');
  const [hours, setHours] = useState(DURATIONS['4 hours']);
  const [reason, setReason] = useState('');
  const save = useMutation(
    api.alerts.silence.mutationOptions({
      onSuccess: async ({ endsAt }) => {
        toast.success(`Silenced until ${formatInstant(endsAt)}`);
        onClose();
        await queryClient.invalidateQueries({ queryKey: api.alerts.key() });
      },
    }),
  );
  return (
    <FormDialog
      title={alert ? `Silence: ${alert.title}` : 'New silence'}
      description="Nobody is told of what it covers, or of alerts grouped under that. What still fires when it ends is told then."
      verb="Start silence"
      mutation={save}
      onClose={onClose}
      onSubmit={() => save.mutate({ connection, ...scopes.get(scope), seconds: hours * HOUR_SECONDS, reason })}
    >
      <Field label="Covers">
        <Select value={scope} onChange={(event) => setScope(event.target.value)}>
          {[...scopes.keys()].map((label) => (
            <option key={label} value={label}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="Duration">
        <Select value={hours} onChange={(event) => setHours(Number(event.target.value))}>
          {Object.entries(DURATIONS).map(([label, value]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="Reason" hint="Shown with the silence, and kept in the audit log.">
        <Input required maxLength={1000} value={reason} onChange={(event) => setReason(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
