'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode, type SubmitEvent } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/api/client';
import { LIVE_MS } from '@/components/api/live';
import { useRoleDenial } from '@/components/api/session';
import { formatBytes, formatCount, formatSeconds } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { NumberField } from '@/components/ui/number-field';
import { Progress } from '@/components/ui/progress';
import { QueryState } from '@/components/ui/query-state';
import { Notice } from '@/components/ui/states';
import { ViewLink } from '@/components/views/view-link';
import { verifyContract } from '@/lib/api/contract/verify';
import type { Connection } from '@/lib/connections/schema';
import { GIB, scheduleSettingsSchema, type Schedule } from '@/lib/doctor/verifications/schema';
import { whyNotOn } from '@/lib/engines/dialect-schema';

const FIELDS = [
  { name: 'secondsPerDay', label: 'Minutes a day', unit: 60, rule: 'Give a number from 0.1 to 1,440.' },
  { name: 'bytesPerDay', label: 'GiB read a day', unit: GIB, rule: 'Give a number above 0.' },
  { name: 'everyHours', label: 'Verify again after, in hours', unit: 1, rule: 'Give a number from 1 to 8,784.' },
] as const;

type Field = (typeof FIELDS)[number];

export function ScheduleCard({ connection }: { connection: Connection }): ReactNode {
  const query = useQuery(
    api.verify.schedule.queryOptions({ input: { connection: connection.id }, refetchInterval: LIVE_MS }),
  );
  const { enabled, exhausted } = query.data ?? {};
  const state = connection.paused ? 'Paused with the connection' : exhausted ? "Today's budget is spent" : 'On';
  const obstacle = whyNotOn(connection.dialect, 'verify');
  if (obstacle)
    return (
      <Notice tone="neutral" title={`No scheduled verification on ${connection.id}`}>
        {obstacle}
      </Notice>
    );
  return (
    <Card
      title={`Scheduled verification on ${connection.id}`}
      description="Recomputes views from their sources in the background, within a daily budget: suspect partitions first, then those never verified, then the oldest verdicts."
      actions={
        query.data && (
          <Badge tone={enabled ? (state === 'On' ? 'good' : 'warn') : 'neutral'}>{enabled ? state : 'Off'}</Badge>
        )
      }
    >
      <QueryState query={query}>
        {(schedule) => (
          <div className="grid grid-cols-1 gap-6 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
            <Form connection={connection.id} schedule={schedule} />
            <Spending schedule={schedule} />
          </div>
        )}
      </QueryState>
    </Card>
  );
}

function Form({ connection, schedule }: { connection: string; schedule: Schedule }): ReactNode {
  const queryClient = useQueryClient();
  const denial = useRoleDenial(verifyContract.saveSchedule);
  const [typed, setTyped] = useState<Partial<Record<Field['name'], number | undefined>>>({});
  const save = useMutation(
    api.verify.saveSchedule.mutationOptions({
      onSuccess: async ({ enabled }) => {
        await queryClient.invalidateQueries({ queryKey: api.verify.key() });
        setTyped({});
        toast.success(`Saved. The schedule is ${enabled ? 'on' : 'off'}`);
      },
    }),
  );
  const shown = ({ name, unit }: Field): number | undefined => (name in typed ? typed[name] : schedule[name] / unit);
  const valueOf = (field: Field): number => Math.round((shown(field) ?? NaN) * field.unit);
  const isValid = (field: Field): boolean => scheduleSettingsSchema.shape[field.name].safeParse(valueOf(field)).success;
  const obstacle = denial ?? (FIELDS.every(isValid) ? null : 'Correct the marked field first.');

  function send(enabled: boolean, event?: SubmitEvent): void {
    event?.preventDefault();
    const budget = Object.fromEntries(FIELDS.map((field) => [field.name, valueOf(field)]));
    if (obstacle === null) save.mutate({ connection, enabled, ...budget });
  }

  return (
    <form onSubmit={(event) => send(schedule.enabled, event)} className="flex flex-col gap-3">
      <fieldset disabled={denial !== null} className="grid grid-cols-1 items-start gap-3 sm:grid-cols-3">
        {FIELDS.map((field) => (
          <NumberField
            key={field.name}
            label={field.label}
            placeholder=""
            value={shown(field)}
            error={isValid(field) ? null : field.rule}
            onChange={(value) => setTyped({ ...typed, [field.name]: value })}
          />
        ))}
      </fieldset>
      {save.error && <Notice tone="bad">{save.error.message}</Notice>}
      <div className="flex gap-2">
        <Button
          variant={schedule.enabled ? 'secondary' : 'primary'}
          disabledReason={obstacle}
          onClick={() => send(!schedule.enabled)}
        >
          {schedule.enabled ? 'Switch off' : 'Switch on'}
        </Button>
        {Object.keys(typed).length > 0 && (
          <Button type="submit" busy={save.isPending} disabledReason={obstacle}>
            Save
          </Button>
        )}
      </div>
    </form>
  );
}

function Spending({
  schedule: { spent, secondsPerDay, bytesPerDay, resetsAt, exempt },
}: {
  schedule: Schedule;
}): ReactNode {
  const meters = [
    { label: 'Time today', used: spent.seconds, limit: secondsPerDay, format: formatSeconds },
    { label: 'Read today', used: spent.bytes, limit: bytesPerDay, format: formatBytes },
  ];
  return (
    <div className="flex flex-col gap-2 text-xs">
      {meters.map(({ label, used, limit, format }) => (
        <div key={label} className="flex flex-col gap-1">
          <div className="flex justify-between">
            <span className="font-medium">{label}</span>
            <span className="text-muted tabular-nums">
              {format(used)} of {format(limit)}
            </span>
          </div>
          <Progress label={label} share={used / limit} />
        </div>
      ))}
      <p className="text-muted">
        {formatCount(spent.verifications, 'verification')} today. The budget starts afresh{' '}
        <RelativeTime at={resetsAt} upcoming />.
      </p>
      {exempt.length > 0 && (
        <p className="flex flex-wrap gap-x-2 text-muted">
          Left out:
          {exempt.map((id) => (
            <ViewLink key={id} id={id} className="link" />
          ))}
        </p>
      )}
    </div>
  );
}
