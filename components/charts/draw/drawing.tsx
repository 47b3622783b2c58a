'use client';

import { memo, type ReactNode } from 'react';
import { EmptyState } from '@/components/ui/states';
import type { Chart } from '@/lib/charts/schema';
import type { SavedDataset } from '@/lib/datasets/schema';
import type { Answer } from '@/lib/rollups/schema';
import { additiveMeasures } from '../prepare/additive';
import { prepareSeries } from '../prepare/series';
import { prepareSlices } from '../prepare/slices';
import { Figures } from './figures';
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
