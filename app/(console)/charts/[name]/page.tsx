import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ChartPage } from '@/components/charts/chart-page';

export const metadata: Metadata = { title: 'Chart' };

export default async function Page({ params }: { params: Promise<{ name: string }> }): Promise<ReactNode> {
  return <ChartPage name={decodeURIComponent((await params).name)} />;
}
