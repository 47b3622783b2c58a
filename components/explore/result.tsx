'use client';

import type { ReactNode } from 'react';
import { AnswerCard } from '@/components/charts/answer-card';
import { ExactNumbers } from '@/components/charts/exact-numbers';
import { isComplete } from '@/components/charts/edit/filters';
import { unfinished } from '@/components/charts/edit/query-draft';
import { useAnswer } from '@/components/charts/use-answer';
import { Card } from '@/components/ui/card';
import { cn } from '@/components/ui/cn';
import { EmptyState } from '@/components/ui/states';
import { useDebounced } from '@/components/ui/use-debounced';
import type { Chart } from '@/lib/charts/schema';
import type { SavedDataset } from '@/lib/datasets/schema';

/** A table may list dimensions alone. */
export function unfinishedChart({ type, query }: Pick<Chart, 'type' | 'query'>): string | null {
  return unfinished(query, type !== 'table' || query.dimensions.length === 0);
}

export function Result({ chart, dataset }: { chart: Chart; dataset: SavedDataset }): ReactNode {
  const [query] = useDebounced({ ...chart.query, filters: chart.query.filters.filter(isComplete) });
  const missing = unfinishedChart({ type: chart.type, query });
  const answer = useAnswer(missing ? null : query);
  if (missing) {
    return (
      <Card title="Result" className="h-104">
        <EmptyState title={missing} className="h-full" />
      </Card>
    );
  }
  const { data } = answer;
  return (
    <>
      <AnswerCard large inExplore heading="Result" chart={{ ...chart, query }} dataset={dataset} answer={answer} />
      {data && data.rows.length > 0 && chart.type !== 'table' && (
        <ExactNumbers
          answer={data}
          // On a phone it goes below the query, which so stays next to its chart.
          className={cn('max-md:order-last!', answer.isFetching && '[&_table]:opacity-50')}
          tableClassName="max-h-72"
        />
      )}
    </>
  );
}
