'use client';

import { memo, type ReactNode } from 'react';
import { formatNumber } from '@/components/format/numbers';
import { EmptyState } from '@/components/ui/states';
import type { Chart } from '@/lib/charts/schema';
import type { SavedDataset } from '@/lib/datasets/schema';
import type { Answer } from '@/lib/rollups/schema';
import { additiveMeasures } from '../prepare/additive';
import { prepareSeries } from '../prepare/series';
import { prepareSlices } from '../prepare/slices';
import { formatGroups, formatMeasure, splitColumns } from '../prepare/values';
import { Notes } from './notes';
import { RowsTable } from './rows-table';
import { SeriesChart } from './series-chart';
import { SliceChart } from './slice-chart';

interface DrawingProps {
  type: Chart['type'];
  title: string;
  answer: Answer;
  dataset: SavedDataset;
}

/** Draws into a flex column, whose height it takes. */
export const Drawing = memo(function Drawing({ type, title, answer, dataset }: DrawingProps): ReactNode {
  if (answer.rows.length === 0) {
    return (
      <EmptyState title="No rows" className="flex-1 py-2">
        Nothing matches this time range and these filters.
      </EmptyState>
    );
  }
  switch (type) {
    case 'number':
      return <Figures answer={answer} />;
    case 'table':
      return (
        <RowsTable
          label={title}
          columns={answer.columns}
          rows={answer.rows}
          precision="rounded"
          className="-mx-4 flex-1"
        />
      );
    case 'pie':
      return <SliceChart {...prepareSlices(answer, additiveMeasures(dataset))} />;
    default:
      return <SeriesChart type={type} title={title} plot={prepareSeries(answer, additiveMeasures(dataset))} />;
  }
});

function Figures({ answer: { columns, rows } }: { answer: Answer }): ReactNode {
  const { groups, measures } = splitColumns(columns);
  const [row = {}] = rows;
  const group = formatGroups(row, groups);
  return (
    <>
      <dl className="flex flex-wrap gap-x-8 gap-y-2">
        {measures.map((measure) => (
          <div key={measure.name} className="min-w-0">
            <dt className={measures.length > 1 ? 'text-xs text-muted' : 'sr-only'}>{measure.label}</dt>
            <dd
              title={formatMeasure(row[measure.name], measure, 'exact')}
              className="text-2xl font-semibold tracking-tight wrap-anywhere tabular-nums"
            >
              {measure.approximate && '≈ '}
              {formatMeasure(row[measure.name], measure, 'rounded')}
            </dd>
          </div>
        ))}
      </dl>
      {group && (
        <Notes notes={[rows.length > 1 ? `${group}, the first of ${formatNumber(rows.length)} rows.` : group]} />
      )}
    </>
  );
}
