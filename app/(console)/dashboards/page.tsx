import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { DashboardList } from '@/components/dashboards/dashboard-list';

export const metadata: Metadata = { title: 'Dashboards' };

export default function Page(): ReactNode {
  return <DashboardList />;
}
