import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ViewPage } from '@/components/views/detail/view-page';

interface Props {
  params: Promise<{ id: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: decodeURIComponent((await params).id) };
}

export default async function Page({ params }: Props): Promise<ReactNode> {
  return <ViewPage id={decodeURIComponent((await params).id)} />;
}
