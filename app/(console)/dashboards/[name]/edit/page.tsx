import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { DashboardEditorPage } from '@/components/dashboards/dashboard-editor';

export const metadata: Metadata = { title: 'Edit dashboard' };

export default async function Page({ params }: { params: Promise<{ name: string }> }): Promise<ReactNode> {
  return <DashboardEditorPage name={decodeURIComponent((await params).name)} />;
}
