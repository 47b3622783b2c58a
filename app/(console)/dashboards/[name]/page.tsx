import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { DashboardPage } from '@/components/dashboards/dashboard-page';

export const metadata: Metadata = { title: 'Dashboard' };

export default async function Page({ params }: { params: Promise<{ name: string }> }): Promise<ReactNode> {
  return <DashboardPage name={decodeURIComponent((await params).name)} />;
}
