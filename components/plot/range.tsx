'use client';

import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { Segmented } from '@/components/ui/segmented';

const RANGES = ['1h', '24h', '7d', '30d'] as const;
const SECONDS = { '1h': 3600, '24h': 86_400, '7d': 7 * 86_400, '30d': 30 * 86_400 };
const parser = parseAsStringLiteral(RANGES).withDefault('24h');

/** How far back the page looks. */
export function useRangeSeconds(): number {
  return SECONDS[useQueryState('range', parser)[0]];
}

export function RangePicker(): ReactNode {
  const [range, setRange] = useQueryState('range', parser);
  return (
    <Segmented
      label="Time range"
      value={range}
      onChange={(next) => void setRange(next)}
      options={RANGES.map((value) => ({ value, label: value }))}
    />
  );
}
