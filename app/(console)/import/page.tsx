import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ImportPage } from '@/components/import/import-page';

export const metadata: Metadata = { title: 'Import a SELECT' };

export default function Page(): ReactNode {
  return <ImportPage />;
}
