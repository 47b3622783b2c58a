import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ConfiguratorPage } from '@/components/configurator/configurator-page';

export const metadata: Metadata = { title: 'Configurator' };

export default function Page(): ReactNode {
  return <ConfiguratorPage />;
}
