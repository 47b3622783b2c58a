import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { DatasetPage } from '@/components/datasets/dataset-page';

export const metadata: Metadata = { title: 'Dataset' };

export default async function Page({ params }: { params: Promise<{ name: string }> }): Promise<ReactNode> {
  return <DatasetPage name={decodeURIComponent((await params).name)} />;
}
