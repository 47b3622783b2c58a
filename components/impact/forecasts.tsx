'use client';

import { keepPreviousData, skipToken, useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, client } from '@/components/api/client';
import { ON_DEMAND } from '@/components/api/on-demand';
import { formatCount } from '@/components/format/numbers';
import { Notice } from '@/components/ui/states';
import { useDebounced } from '@/components/ui/use-debounced';
import { unique } from '@/lib/core/collections';
import type { Impact } from '@/lib/impact/schema';
import { costOf, quoted } from './impact-lists';

type Kind = 'chart' | 'dashboard' | 'dataset' | 'rollup';
type Draft<K extends Kind> = Parameters<(typeof client.impact)[K]>[0];

interface Forecast {
  /** Undefined without a draft, and when it could not be told. */
  impact: Impact | undefined;
  /** It may still be that of an earlier draft. */
  isPending: boolean;
  error: Error | null;
  /** False if the latest draft affects a chart that is not in `impact` yet. A forecast that fails stops no save. */
  holdsNoNews: () => Promise<boolean>;
}

/** What saving a draft would do, asked at each pause in editing. Null asks nothing. */
export function useForecast<K extends Kind>(kind: K, draft: Draft<K> | null): Forecast {
  const [settled, isChanging] = useDebounced(draft);
  const ask = client.impact[kind] as (input: Draft<K>) => Promise<Impact>;
  const query = useQuery({
    queryKey: ['forecast', kind, settled],
    queryFn: settled === null ? skipToken : () => ask(settled),
    placeholderData: keepPreviousData,
    retry: false,
    ...ON_DEMAND,
  });
  const impact = draft === null || settled === null || query.error ? undefined : query.data;
  const isPending = draft !== null && (isChanging || query.isFetching);
  async function holdsNoNews(): Promise<boolean> {
    const latest = isPending ? await ask(draft).catch(() => null) : null;
    return (latest?.charts ?? []).every(({ chart }) => impact?.charts.some((shown) => shown.chart === chart));
  }
  return { impact, isPending, error: draft === null ? null : query.error, holdsNoNews };
}

/** For the one chart that is being edited. */
export function ChartForecast({ forecast: { impact, error } }: { forecast: Forecast }): ReactNode {
  if (error) return <Notice tone="neutral">Whether it keeps its rollup could not be told. {error.message}</Notice>;
  const losses = impact?.charts.filter(({ lost }) => lost.length > 0) ?? [];
  const [first] = losses;
  if (!first) return null;
  const rollups = unique(losses.flatMap(({ lost }) => lost.map(({ rollup }) => rollup)));
  const reasons = losses.flatMap(({ dashboard, message, lost }) =>
    dashboard === null && lost.length === 1 ? lost.flatMap((each) => each.reasons.map((why) => why.message)) : message,
  );
  return (
    <Notice tone="warn" title={`With this change, the chart loses the rollup ${quoted(rollups)}`}>
      <p>It will read the source, because no rollup covers it. To cover it again:</p>
      <ul className="list-disc pl-5">
        {unique(reasons).map((reason) => (
          <li key={reason}>{reason}</li>
        ))}
      </ul>
      <p>{costOf(first) ?? 'The source has not been timed for it.'} The owner of the rollup is told when you save.</p>
    </Notice>
  );
}

/** For an edit of a dashboard or a rollup, which can only slow charts down. */
export function LossForecast({ impact }: { impact: Impact | undefined }): ReactNode {
  if (!impact || impact.charts.length === 0) return null;
  const { charts } = impact;
  return (
    <Notice tone="warn" title={`${formatCount(charts.length, 'chart')} will be left without a rollup`}>
      <ul aria-label="Charts that lose their rollup" className="max-h-48 overflow-y-auto" tabIndex={0}>
        {charts.map((chart) => (
          <li key={`${chart.chart}/${chart.dashboard ?? ''}`}>
            <span className="font-medium">{chart.title}</span>:{' '}
            {unique(chart.lost.flatMap(({ reasons }) => reasons.map(({ message }) => message))).join(' ')}{' '}
            {costOf(chart)}
          </li>
        ))}
      </ul>
    </Notice>
  );
}

function useRemoval(name: string): UseQueryResult<Impact> {
  return useQuery(api.impact.rollupRemoval.queryOptions({ input: { name }, ...ON_DEMAND }));
}

/** Sentences for the confirmation of a rollup's deletion. */
export function RemovalForecast({ name }: { name: string }): ReactNode {
  const { data, error } = useRemoval(name);
  if (!data)
    return error ? 'Which charts depend on it could not be told.' : 'Looking for the charts that depend on it…';
  const titles = unique(data.charts.map(({ title }) => title));
  if (titles.length === 0) return 'No saved chart depends on it alone.';
  return `No other rollup covers ${quoted(titles)}, so the source will answer, with the same numbers.`;
}
