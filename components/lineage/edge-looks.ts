import type { CSSProperties } from 'react';
import type { EdgeKind } from '@/lib/monitor/schema';

const [STRONG, FAINT] = ['var(--muted)', 'var(--neutral-fill)'];

export const EDGE_LOOKS: Record<EdgeKind, { label: string; meaning: string; style: CSSProperties }> = {
  trigger: {
    label: 'Trigger',
    meaning: 'Each insert fires the view',
    style: { stroke: 'var(--series-1)', strokeWidth: 2 },
  },
  read: { label: 'Read', meaning: 'Read at each refresh', style: { stroke: STRONG, strokeWidth: 1.25 } },
  lookup: {
    label: 'Look-up',
    meaning: 'Joined or looked up; a change in it does not fire the view',
    style: { stroke: STRONG, strokeWidth: 1.25, strokeDasharray: '5 4' },
  },
  target: {
    label: 'Writes',
    meaning: 'The view writes its rows there',
    style: { stroke: 'var(--series-2)', strokeWidth: 1.25 },
  },
  dependsOn: {
    label: 'Depends on',
    meaning: 'Its refresh waits for that one',
    style: { stroke: 'var(--violet-fill)', strokeWidth: 1.25, strokeDasharray: '8 3 2 3' },
  },
  chart: {
    label: 'Chart',
    meaning: 'A chart reads it',
    style: { stroke: FAINT, strokeWidth: 1.25, strokeDasharray: '1.5 3' },
  },
};

/** Drawn under an edge that carries lag downstream, which so keeps its own look. */
export const LAG_HALO: CSSProperties = { stroke: 'var(--warn-fill)', strokeWidth: 7, opacity: 0.4 };
