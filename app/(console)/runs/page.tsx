import type { ReactNode } from 'react';
import { RunsPage } from '@/components/runs/runs-page';

export const metadata = { title: 'Runs' };

export default function Page(): ReactNode {
  return <RunsPage />;
}
