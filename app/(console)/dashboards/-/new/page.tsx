import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { DashboardEditorPage } from '@/components/dashboards/dashboard-editor';

export const metadata: Metadata = { title: 'New dashboard' };

export default function Page(): ReactNode {
  return <DashboardEditorPage />;
}
