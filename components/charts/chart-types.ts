import { ChartArea, ChartColumn, ChartLine, ChartPie, Hash, Table2, type LucideIcon } from 'lucide-react';
import type { Chart } from '@/lib/charts/schema';
import type { Calculation } from '@/lib/datasets/query-schema';

export const CHART_LOOKS: Record<Chart['type'], { label: string; icon: LucideIcon }> = {
  line: { label: 'Line', icon: ChartLine },
  area: { label: 'Area', icon: ChartArea },
  bar: { label: 'Bar', icon: ChartColumn },
  pie: { label: 'Pie', icon: ChartPie },
  number: { label: 'Number', icon: Hash },
  table: { label: 'Table', icon: Table2 },
};

export const CALCULATION_LABELS: Record<Calculation['op'], string> = {
  runningTotal: 'Running total',
  share: 'Share of total',
  shareOfBucket: 'Share of bucket',
  previous: 'Previous period',
  change: 'Change in %',
};
