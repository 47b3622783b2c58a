import type { ReactNode } from 'react';
import { ViewsPage } from '@/components/views/views-page';

export const metadata = { title: 'Views' };

export default function Page(): ReactNode {
  return <ViewsPage />;
}
