import { GeistMono } from 'geist/font/mono';
import { GeistSans } from 'geist/font/sans';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Providers } from '@/components/shell/providers';
import './globals.css';

export const metadata: Metadata = {
  title: { default: 'Viewkeeper', template: '%s · Viewkeeper' },
  description: 'The operations console for materialized views on ClickHouse',
};

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    // The theme's class is set by a script before React starts.
    <html lang="en" suppressHydrationWarning className={`${GeistSans.variable} ${GeistMono.variable}`}>
      <body>
        <Providers>{children}</Providers>
      </body>
    </html>
  );
}
