import { ChartArea, ChartColumn, ChartLine, ChartPie, Hash, Table2, type LucideIcon } from 'lucide-react';
import type { Chart } from '@/lib/charts/schema';

export const CHART_LOOKS: Record<Chart['type'], { label: string; icon: LucideIcon }> = {
  line: { label: 'Line', icon: ChartLine },
  area: { label: 'Area', icon: ChartArea },
  bar: { label: 'Bar', icon: ChartColumn },
  pie: { label: 'Pie', icon: ChartPie },
  number: { label: 'Number', icon: Hash },
  table: { label: 'Table', icon: Table2 },
};
