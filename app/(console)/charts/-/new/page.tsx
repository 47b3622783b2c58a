import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ChartEditorPage } from '@/components/charts/edit/chart-editor-page';

export const metadata: Metadata = { title: 'New chart' };

export default function Page(): ReactNode {
  return <ChartEditorPage />;
}
