'use client';

import { useQuery } from '@tanstack/react-query';
import { Trash2, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, client } from '@/components/api/client';
import { useConnection, writeDenial } from '@/components/api/connection';
import { LIVE_MS } from '@/components/api/live';
import { useRoleDenial } from '@/components/api/session';
import { formatBytes, formatCount } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Disclosure } from '@/components/ui/disclosure';
import { ErrorState } from '@/components/ui/states';
import type { Tone } from '@/components/ui/tone';
import { repairsContract } from '@/lib/api/contract/repairs';
import { KEEP_DAYS, type Repair } from '@/lib/doctor/repair/schema';
import { PartitionTable } from './partition-table';
import { PlanDialog } from './plan-dialog';

const STATUSES: Record<Repair['status'], { label: string; tone: Tone }> = {
  running: { label: 'Running', tone: 'info' },
  succeeded: { label: 'Repaired', tone: 'good' },
  partial: { label: 'Partly repaired', tone: 'warn' },
  refused: { label: 'Refused', tone: 'neutral' },
  failed: { label: 'Failed', tone: 'bad' },
  interrupted: { label: 'Interrupted', tone: 'warn' },
  undone: { label: 'Undone', tone: 'neutral' },
};

const STEPS = {
  undo: {
    title: 'Undo the repair of',
    words: {
      planning: 'Checking that no rows have come in since',
      confirm: 'Undo',
      running: 'Swapping the old partitions back',
      failed: 'The undo did not succeed',
    },
  },
  discard: {
    title: 'Discard the kept partitions of',
    words: {
      planning: 'Planning',
      confirm: 'Discard',
      running: 'Discarding',
      failed: 'Nothing was discarded',
    },
  },
};

type Step = keyof typeof STEPS;

/** Draws nothing until the view's target has had a repair. */
export function RepairHistory({ view }: { view: string }): ReactNode {
  const connection = useConnection().id;
  const [open, setOpen] = useState<{ step: Step; repair: string } | null>(null);
  const { data, error, refetch } = useQuery(
    api.repairs.list.queryOptions({ input: { connection, id: view }, refetchInterval: LIVE_MS }),
  );
  if (!data) return error && <ErrorState error={error} title="The repairs could not be loaded" onRetry={refetch} />;
  if (data.repairs.length === 0) return null;
  return (
    <Card title="Repairs" description={`The partitions that a repair replaces are kept for ${KEEP_DAYS} days.`} flush>
      <ul className="divide-y">
        {data.repairs.map((repair) => (
          <Entry key={repair.id} repair={repair} onStep={(step) => setOpen({ step, repair: repair.id })} />
        ))}
      </ul>
      {open && (
        <PlanDialog
          title={`${STEPS[open.step].title} ${view}`}
          words={STEPS[open.step].words}
          danger={open.step === 'discard'}
          planKey={[open]}
          plan={() => client.repairs[open.step]({ connection, repair: open.repair })}
          carryOut={() => client.repairs[open.step]({ connection, repair: open.repair, confirm: true })}
          onClose={() => setOpen(null)}
        />
      )}
    </Card>
  );
}

function Entry({ repair, onStep }: { repair: Repair; onStep: (step: Step) => void }): ReactNode {
  const { status, message, startedBy, startedAt, partitions, kept } = repair;
  const connection = useConnection();
  const denial = useRoleDenial(repairsContract.undo) ?? writeDenial(connection);
  const isKept = kept !== null && status !== 'running';
  return (
    <li className="flex flex-col gap-1.5 px-4 py-3">
      <div className="flex flex-wrap items-center gap-2">
        <Badge tone={STATUSES[status].tone}>{STATUSES[status].label}</Badge>
        <span className="min-w-0 flex-1 basis-32 text-xs text-muted">
          <RelativeTime at={startedAt} />, by {startedBy}
        </span>
        {isKept && (
          <>
            <Button size="sm" icon={Undo2} disabledReason={denial} onClick={() => onStep('undo')}>
              Undo
            </Button>
            <Button size="sm" variant="ghost" icon={Trash2} disabledReason={denial} onClick={() => onStep('discard')}>
              Discard copy
            </Button>
          </>
        )}
      </div>
      <p className="wrap-anywhere">{message}</p>
      {isKept && (
        <p className="text-xs wrap-anywhere text-muted">
          {formatBytes(kept.bytes)} kept in {kept.table}, which expires <RelativeTime at={kept.expiresAt} upcoming />.
        </p>
      )}
      <Disclosure label={formatCount(partitions.length, 'partition')}>
        <PartitionTable partitions={partitions} />
      </Disclosure>
    </li>
  );
}
