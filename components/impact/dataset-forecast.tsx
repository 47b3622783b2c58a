'use client';

import type { ReactNode } from 'react';
import { formatCount } from '@/components/format/numbers';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Notice } from '@/components/ui/states';
import { unique } from '@/lib/core/collections';
import { listed } from '@/lib/core/words';
import type { ChartImpact, Impact } from '@/lib/impact/schema';
import { ChartList, isHarmless, quoted, RollupList } from './impact-lists';
import { useRebuildDenial } from './use-trouble';

/** What saving does, as clauses with the names that each is about. */
function consequencesOf({ charts, rollups }: Impact): { clause: string; names: string[] }[] {
  const ofCharts = (verb: string, effect: ChartImpact['effect']): { clause: string; names: string[] } => {
    const affected = charts.filter((chart) => chart.effect === effect);
    const count = unique(affected.map(({ chart }) => chart)).length;
    return { clause: `${verb} ${formatCount(count, 'chart')}`, names: unique(affected.map(({ title }) => title)) };
  };
  return [
    { clause: `invalidates ${formatCount(rollups.length, 'rollup')}`, names: rollups.map(({ rollup }) => rollup) },
    ofCharts('breaks', 'breaks'),
    ofCharts('changes the meaning of', 'changes'),
    ofCharts('slows down', 'slower'),
  ].filter(({ names }) => names.length > 0);
}

export function DatasetForecast({ impact }: { impact: Impact | undefined }): ReactNode {
  if (!impact || isHarmless(impact)) return null;
  return (
    <Notice tone="warn" title="Saving these changes">
      <ul>
        {consequencesOf(impact).map(({ clause, names }) => (
          <li key={clause} className="line-clamp-2">
            {clause}: {quoted(names)}
          </li>
        ))}
      </ul>
    </Notice>
  );
}

interface ConfirmImpactProps {
  impact: Impact;
  isSaving: boolean;
  /** With the rollups to rebuild afterwards. */
  onSave: (rebuild: string[]) => void;
  onClose: () => void;
}

export function ConfirmImpact({ impact, isSaving, onSave, onClose }: ConfirmImpactProps): ReactNode {
  const denial = useRebuildDenial();
  const ready = impact.rollups.filter(({ blocker }) => blocker === null).map(({ rollup }) => rollup);
  const summary = listed(consequencesOf(impact).map(({ clause }) => clause));
  const told =
    impact.rollups.length > 0 ? ' The rollups stop answering for what changed at once, and their owners are told.' : '';
  return (
    <Dialog
      open
      wide
      onOpenChange={onClose}
      title="Save this dataset?"
      description={`It ${summary}.${told}`}
      footer={
        <>
          <Button onClick={onClose}>Keep editing</Button>
          <Button variant={ready.length > 0 ? 'secondary' : 'primary'} disabled={isSaving} onClick={() => onSave([])}>
            Save anyway
          </Button>
          {ready.length > 0 && (
            <Button variant="primary" disabled={isSaving} disabledReason={denial} onClick={() => onSave(ready)}>
              Save and rebuild
            </Button>
          )}
        </>
      }
    >
      <div className="divide-y">
        <RollupList rollups={impact.rollups} />
        <ChartList charts={impact.charts} />
      </div>
    </Dialog>
  );
}
