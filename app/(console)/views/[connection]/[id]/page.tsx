import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ViewPage } from '@/components/views/detail/view-page';

interface Props {
  params: Promise<{ id: string }>;
}

// Next decodes the parameters for metadata, but not for the page.
export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await params).id };
}

export default async function Page({ params }: Props): Promise<ReactNode> {
  return <ViewPage id={decodeURIComponent((await params).id)} />;
}
