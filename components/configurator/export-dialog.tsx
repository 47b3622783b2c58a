'use client';

import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { ON_DEMAND } from '@/components/api/on-demand';
import { useRoleDenial } from '@/components/api/session';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { QueryState } from '@/components/ui/query-state';
import { Segmented } from '@/components/ui/segmented';
import { SkeletonRows } from '@/components/ui/skeleton';
import { SqlBlock } from '@/components/ui/sql-block';
import { Notice } from '@/components/ui/states';
import { contract } from '@/lib/api/contract/contract';
import type { RollupInput } from '@/lib/rollups/schema';

const KINDS = [
  { value: 'refreshable', label: 'Refreshable view' },
  { value: 'incremental', label: 'Incremental view' },
] as const;

interface ExportProps {
  draft: RollupInput & { name: string };
  /** Why the draft is not ready, if it is not. */
  problem: string | null;
}

export function ExportButton({ draft, problem }: ExportProps): ReactNode {
  const denial = useRoleDenial(contract.rollups.export);
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button disabledReason={denial ?? problem} onClick={() => setOpen(true)}>
        Export DDL
      </Button>
      <Dialog
        wide
        open={isOpen}
        onOpenChange={setOpen}
        title="Export as a native view"
        description="You run these statements, and ClickHouse keeps the view. Viewkeeper monitors it, but routes no chart to it."
      >
        <Exported draft={draft} />
      </Dialog>
    </>
  );
}

function Exported({ draft }: Pick<ExportProps, 'draft'>): ReactNode {
  const [kind, setKind] = useState<(typeof KINDS)[number]['value']>('refreshable');
  const exported = useQuery(api.rollups.export.queryOptions({ input: draft, ...ON_DEMAND }));
  return (
    <QueryState query={exported} loading={<SkeletonRows rows={8} />}>
      {({ select, whyNotIncremental, ...scripts }) => {
        const script = scripts[kind];
        return (
          <div className="flex flex-col gap-4">
            <div>
              <Segmented label="Kind of view" value={kind} onChange={setKind} options={KINDS} />
            </div>
            {script ? (
              <>
                <Sentences label="Notes" items={script.notes} />
                <SqlBlock label="DDL" sql={script.script} className="max-h-72" />
                <div className="flex flex-col gap-2">
                  <h3 className="text-xs font-medium">To read it</h3>
                  <SqlBlock label="Example SELECT" sql={select} className="max-h-48" />
                </div>
              </>
            ) : (
              <Notice tone="warn" title="An incremental view would give wrong numbers">
                <Sentences label="Reasons" items={whyNotIncremental} />
              </Notice>
            )}
          </div>
        );
      }}
    </QueryState>
  );
}

function Sentences({ label, items }: { label: string; items: string[] }): ReactNode {
  return (
    <ul aria-label={label} className="flex list-disc flex-col gap-1 pl-4 wrap-anywhere">
      {items.map((item) => (
        <li key={item}>{item}</li>
      ))}
    </ul>
  );
}
