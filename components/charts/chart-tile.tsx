'use client';

import Link from 'next/link';
import type { ReactNode } from 'react';
import type { SavedChart } from '@/lib/charts/schema';
import type { TimeRange } from '@/lib/datasets/query-schema';
import type { SavedDataset } from '@/lib/datasets/schema';
import { AnswerCard } from './answer-card';
import { chartHref, configuratorHref } from './hrefs';
import { encodeRange, withRange } from './prepare/time-range';
import { useAnswer } from './use-answer';

interface ChartTileProps {
  chart: SavedChart;
  datasets: SavedDataset[];
  /** Replaces the chart's own. */
  range: TimeRange | null;
  className?: string;
}

/** A saved chart that fetches its own answer and leads to its page. */
export function ChartTile({ chart, datasets, range, className }: ChartTileProps): ReactNode {
  const query = withRange(chart.query, range);
  const answer = useAnswer(query, chart.name);
  const dataset = datasets.find(({ name }) => name === query.dataset);
  if (!dataset) return null;
  return (
    <AnswerCard
      heading={
        <Link href={chartHref(chart.name, range && encodeRange(range))} className="-outline-offset-2 hover:underline">
          {chart.title}
        </Link>
      }
      chart={{ ...chart, query }}
      dataset={dataset}
      answer={answer}
      materializeHref={configuratorHref({ connection: chart.connection, charts: [chart.name] })}
      className={className}
    />
  );
}
