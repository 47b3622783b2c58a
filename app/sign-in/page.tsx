import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { SignIn } from '@/components/settings/sign-in';

export const metadata: Metadata = { title: 'Sign in' };

export default async function Page({ searchParams }: { searchParams: Promise<{ link?: string }> }): Promise<ReactNode> {
  return <SignIn isLinkUsed={(await searchParams).link === 'used'} />;
}
