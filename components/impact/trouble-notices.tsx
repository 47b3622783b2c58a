'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Hammer } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/api/client';
import { useRoleDenial } from '@/components/api/session';
import { configuratorHref, datasetHref } from '@/components/charts/hrefs';
import { editSqlViewHref } from '@/components/sql-views/editor-href';
import { Button, ButtonLink } from '@/components/ui/button';
import { Notice } from '@/components/ui/states';
import { contract } from '@/lib/api/contract/contract';
import type { ViewDetail } from '@/lib/api/contract/views';
import type { SavedChart } from '@/lib/charts/schema';
import type { DatasetTrouble, Trouble } from '@/lib/impact/schema';
import { quoted, rebuildOf, stoppedOf } from './impact-lists';
import { useDatasetTrouble, useRebuild, useRebuildDenial, useTrouble } from './use-trouble';

const CHART_TITLES = {
  breaks: 'This chart no longer works',
  changes: 'A column that this chart reads has changed',
  slower: 'This chart reads the source until its rollup is rebuilt',
};

export function ChartTrouble({ chart: { name, connection, query } }: { chart: SavedChart }): ReactNode {
  const trouble = useDatasetTrouble(connection, query.dataset);
  const own = trouble?.charts.find(({ chart }) => chart === name);
  if (!trouble || !own) return null;
  const rollups = trouble.rollups.filter(({ rollup }) => own.lost.some((lost) => lost.rollup === rollup));
  return (
    <Notice
      tone={own.effect === 'breaks' ? 'bad' : 'warn'}
      title={CHART_TITLES[own.effect]}
      action={<ButtonLink href={datasetHref(query.dataset)}>Open the dataset</ButtonLink>}
    >
      {own.effect !== 'slower' && <p>{own.message}</p>}
      {rollups.map(({ rollup, causes }) => (
        <p key={rollup}>
          The rollup {quoted([rollup])} is invalid. {own.effect === 'slower' && causes.join(' ')}
        </p>
      ))}
    </Notice>
  );
}

export function ViewTrouble({ view }: { view: ViewDetail }): ReactNode {
  const trouble = useTrouble(view.connection);
  const isOwn = ({ id }: { id: string | null }): boolean => id === view.id;
  const written = trouble?.views.find(isOwn);
  if (written) return <SqlViewTrouble connection={view.connection} trouble={written} />;
  const dataset = trouble?.datasets.find(({ rollups, retyped }) => rollups.some(isOwn) || retyped.some(isOwn));
  return dataset && <RollupTrouble view={view} trouble={dataset} />;
}

function RollupTrouble({ view, trouble }: { view: ViewDetail; trouble: DatasetTrouble }): ReactNode {
  const rebuild = useRebuild(trouble.dataset);
  const denial = useRebuildDenial();
  const editDenial = useRoleDenial(contract.rollups.save);
  const open = <ButtonLink href={datasetHref(trouble.dataset)}>Open the dataset</ButtonLink>;
  const invalid = trouble.rollups.find(({ id }) => id === view.id);
  if (!invalid) {
    return (
      <Notice tone="warn" title="A column that it reads has changed" action={open}>
        {trouble.changes.map(({ message }) => message).join(' ')} A refresh builds it with the new type.
      </Notice>
    );
  }
  const { rollup, causes, blocker, isRebuilding } = invalid;
  const action = (
    <div className="flex flex-wrap gap-2">
      {open}
      {blocker !== null && (
        <ButtonLink href={configuratorHref({ connection: view.connection, rollup })} disabledReason={editDenial}>
          Edit
        </ButtonLink>
      )}
      {!isRebuilding && (
        <Button
          variant="primary"
          icon={Hammer}
          busy={rebuild.isPending}
          disabledReason={denial ?? blocker}
          onClick={() => rebuild.mutate([rollup])}
        >
          Rebuild
        </Button>
      )}
    </div>
  );
  return (
    <Notice tone={isRebuilding ? 'info' : 'bad'} title={`Invalid for the dataset ${trouble.dataset}`} action={action}>
      {/* Once a scan has seen it, the verdict below gives the causes. */}
      {view.health !== 'broken' && `${causes.join(' ')} ${stoppedOf(invalid)} `}
      {rebuildOf(invalid) ?? 'A rebuild keeps all of its fields, as the dataset now defines them.'}
    </Notice>
  );
}

function SqlViewTrouble({ connection, trouble }: { connection: string; trouble: Trouble['views'][number] }): ReactNode {
  const { id, changes, failure } = trouble;
  const queryClient = useQueryClient();
  const denial = useRebuildDenial();
  const accept = useMutation(
    api.impact.acceptView.mutationOptions({
      onSuccess: () => queryClient.invalidateQueries({ queryKey: api.impact.list.key() }),
      onError: ({ message }) => toast.error('Nothing was changed', { description: message }),
    }),
  );
  const action =
    failure === null ? (
      <Button busy={accept.isPending} disabledReason={denial} onClick={() => accept.mutate({ connection, id })}>
        Accept and refresh
      </Button>
    ) : (
      <ButtonLink href={editSqlViewHref(connection, id)} disabledReason={denial}>
        Edit its SELECT
      </ButtonLink>
    );
  return (
    <Notice tone={failure === null ? 'warn' : 'bad'} title="Its tables changed" action={action}>
      {changes.map(({ message }) => (
        <p key={message}>{message}</p>
      ))}
    </Notice>
  );
}
