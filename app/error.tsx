'use client';

import type { ReactNode } from 'react';
import { Doorway } from '@/components/shell/doorway';
import { Button } from '@/components/ui/button';

export default function RootError({ error }: { error: Error }): ReactNode {
  return (
    <Doorway title="The console could not be drawn">
      <p className="wrap-anywhere text-muted">{error.message}</p>
      <Button variant="primary" onClick={() => window.location.reload()}>
        Reload
      </Button>
    </Doorway>
  );
}
