import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ChartEditorPage } from '@/components/charts/edit/chart-editor-page';

export const metadata: Metadata = { title: 'Edit chart' };

export default async function Page({ params }: { params: Promise<{ name: string }> }): Promise<ReactNode> {
  return <ChartEditorPage name={decodeURIComponent((await params).name)} />;
}
