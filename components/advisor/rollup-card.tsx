'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useConnection, writeDenial } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { labelOf } from '@/components/charts/edit/filters';
import { configuratorHref } from '@/components/charts/hrefs';
import { useDatasets } from '@/components/charts/saved';
import { formatBytes, formatCompact, formatCount, formatMs, formatShare } from '@/components/format/numbers';
import { describePolicy } from '@/components/schedule/describe-policy';
import { Badge } from '@/components/ui/badge';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Disclosure } from '@/components/ui/disclosure';
import { Remedy } from '@/components/ui/remedy';
import { Stat } from '@/components/ui/stat';
import { Notice } from '@/components/ui/states';
import type { RollupProposal, StatedProposal } from '@/lib/advisor/schema';
import { contract } from '@/lib/api/contract/contract';
import { unique } from '@/lib/core/collections';
import type { SavedDataset } from '@/lib/datasets/schema';
import { DismissButton, DropButton } from './controls';
import { EvidenceTable } from './evidence-table';
import { formatSigned } from './format-signed';

const VERBS = { build: 'Build', extend: 'Extend', merge: 'Merge into' };
const OUTDATED = 'A rollup of this name was saved or deleted after the advice. Run the advisor again.';

function describe(proposal: RollupProposal, dataset: SavedDataset | undefined): string {
  const {
    rollup: { time, dimensions, measures },
    added,
    absorbs,
    kind,
  } = proposal;
  const labels = (names: string[]): string => names.map((name) => labelOf(name, dataset?.fields ?? [])).join(', ');
  const groups = [...(time ? [time.grain] : []), ...(dimensions.length > 0 ? [labels(dimensions)] : [])];
  return [
    `${dataset?.title ?? proposal.dataset}${groups.length > 0 ? ` by ${groups.join(', ')}` : ''}: ${labels(measures)}.`,
    added.length > 0 && `It gains ${labels(added)}.`,
    kind === 'merge' && absorbs.length > 0 && `It replaces ${absorbs.map(({ name }) => name).join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function RollupCard({ proposal }: { proposal: Extract<StatedProposal, RollupProposal> }): ReactNode {
  const { kind, name, version, rollup, estimate, state, absorbs, evidence } = proposal;
  const connection = useConnection();
  const queryClient = useQueryClient();
  const denial = useRoleDenial(contract.rollups.save) ?? writeDenial(connection);
  const previewDenial = useRoleDenial(contract.rollups.preview);
  const accept = useMutation(api.rollups.save.mutationOptions({ onSettled: () => queryClient.invalidateQueries() }));
  const dataset = useDatasets().data?.find((each) => each.name === proposal.dataset);
  const isNew = kind === 'build';
  const isForTools = Math.abs(estimate.savedMsPerDay) < 1 && estimate.savedElsewhereMsPerDay >= 1;
  const charts = unique(evidence.flatMap((each) => each.charts));
  const opened = { connection: connection.id, charts };
  const outdated = state === 'outdated' ? OUTDATED : null;

  const actions = (
    <div className="flex flex-wrap items-center gap-2">
      <DismissButton proposal={proposal} />
      {state === 'done' && (
        <>
          <Badge tone="good" icon={Check}>
            Accepted
          </Badge>
          <ButtonLink size="sm" href={configuratorHref({ ...opened, build: name })}>
            View build
          </ButtonLink>
        </>
      )}
      {(state === 'open' || outdated) && (
        <>
          <ButtonLink
            size="sm"
            disabledReason={previewDenial ?? outdated}
            href={configuratorHref({ ...opened, draft: rollup, ...(isNew ? { name } : { rollup: name }) })}
          >
            Open in Configurator
          </ButtonLink>
          <Button
            size="sm"
            variant="primary"
            busy={accept.isPending}
            disabledReason={denial ?? outdated}
            onClick={() => accept.mutate({ ...rollup, name, version })}
          >
            Accept and build
          </Button>
        </>
      )}
    </div>
  );
  return (
    <Card title={`${VERBS[kind]} ${name}`} description={describe(proposal, dataset)} actions={actions}>
      <div className="flex flex-col gap-3">
        <div className="grid grid-cols-2 gap-3 md:grid-cols-4">
          <Stat
            label="Would answer"
            value={formatCount(proposal.queries, 'query', 'queries')}
            hint={`which took ${formatMs(proposal.totalMs)}, measured`}
          />
          <Stat
            label="Saves a day, estimated"
            value={formatSigned(isForTools ? estimate.savedElsewhereMsPerDay : estimate.savedMsPerDay)}
            hint={isForTools ? 'in other tools, once they read it' : isNew ? 'of chart time' : 'more than now'}
          />
          <Stat
            label={`${isNew ? 'Refresh time' : 'Added refresh time'} a day, estimated`}
            value={formatSigned(estimate.refreshMsPerDay)}
            hint={describePolicy(rollup.refresh)}
          />
          <Stat
            label="Size, estimated"
            value={`${formatCompact(estimate.rows)} rows`}
            hint={`${formatShare(estimate.share)} of its source, ${formatBytes(estimate.bytes)}${isNew ? '' : `; now ${formatCompact(estimate.rows - estimate.addedRows)} rows`}`}
          />
        </div>
        {estimate.savedElsewhereMsPerDay >= 1 && (
          <p className="text-xs text-muted">
            Other tools could save about {formatMs(estimate.savedElsewhereMsPerDay)} a day{isForTools ? '' : ' more'},
            but only once their SQL is pointed at the rollup. Import gives that SQL.
          </p>
        )}
        {outdated && <Notice tone="warn">{outdated}</Notice>}
        {accept.error && (
          <Notice tone="bad" title="It was not saved">
            <Remedy text={accept.error.message} />
          </Notice>
        )}
        {state === 'done' &&
          absorbs.map((other) => (
            <Notice key={other.view} action={<DropButton view={other.view}>Drop {other.name}</DropButton>}>
              Once the build has ended, {other.name} is no longer needed.
            </Notice>
          ))}
        {evidence.length > 0 && (
          <Disclosure label="Evidence">
            <EvidenceTable proposal={proposal} />
          </Disclosure>
        )}
      </div>
    </Card>
  );
}
