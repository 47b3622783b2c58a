'use client';

import type { ReactNode } from 'react';
import { useCharts, useRollups } from '@/components/charts/saved';
import { Notice } from '@/components/ui/states';
import type { Dataset } from '@/lib/datasets/schema';

interface FieldUser {
  dataset: string;
  dimensions?: string[];
  measures?: string[];
  filters?: { field: string }[];
  time?: { field: string } | null;
}

const namesOf = ({ dimensions, measures }: Dataset): string[] => [...Object.keys(dimensions), ...Object.keys(measures)];

/** Warns of the charts and rollups that name a field which the draft has removed or renamed. */
export function LostFields({ name, before, after }: { name: string; before: Dataset; after: Dataset }): ReactNode {
  const [charts, rollups] = [useCharts().data ?? [], useRollups().data ?? []];
  const kept = new Set(namesOf(after));
  const uses = (user: FieldUser, field: string): boolean => {
    const { dataset, dimensions = [], measures = [], filters = [], time } = user;
    return (
      dataset === name &&
      [...dimensions, ...measures, ...filters.map((each) => each.field), time?.field].includes(field)
    );
  };
  const lost = namesOf(before)
    .filter((field) => !kept.has(field))
    .map((field) => ({
      field,
      users: [
        ...charts.filter(({ query }) => uses(query, field)).map(({ title }) => `the chart ${title}`),
        ...rollups.filter((rollup) => uses(rollup, field)).map((rollup) => `the rollup ${rollup.name}`),
      ],
    }))
    .filter(({ users }) => users.length > 0);
  if (lost.length === 0) return null;
  return (
    <Notice tone="warn" title="Saving takes away fields that are in use">
      <ul>
        {lost.map(({ field, users }) => (
          <li key={field}>
            <span className="font-medium">{field}</span>: {users.join(', ')}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
