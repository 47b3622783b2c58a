import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { NewDatasetPage } from '@/components/datasets/new-dataset-page';

export const metadata: Metadata = { title: 'New dataset' };

export default function Page(): ReactNode {
  return <NewDatasetPage />;
}
