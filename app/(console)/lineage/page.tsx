import type { ReactNode } from 'react';
import { LineagePage } from '@/components/lineage/lineage-page';

export const metadata = { title: 'Lineage' };

export default function Page(): ReactNode {
  return <LineagePage />;
}
