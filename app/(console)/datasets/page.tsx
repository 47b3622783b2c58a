import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { DatasetList } from '@/components/datasets/dataset-list';

export const metadata: Metadata = { title: 'Datasets' };

export default function Page(): ReactNode {
  return <DatasetList />;
}
