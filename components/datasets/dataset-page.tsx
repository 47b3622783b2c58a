'use client';

import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { isMissing, MissingPage } from '@/components/shell/missing-page';
import { AllLoaded } from '@/components/ui/all-loaded';
import { DatasetForm } from './dataset-form';

export function DatasetPage({ name }: { name: string }): ReactNode {
  const saved = useQuery(api.datasets.get.queryOptions({ input: { name } }));
  const [reloads, setReloads] = useState(0);
  async function reload(): Promise<void> {
    await saved.refetch();
    setReloads((count) => count + 1);
  }
  if (isMissing(saved))
    return <MissingPage noun="dataset" name={name} parent={{ label: 'Datasets', href: '/datasets' }} />;
  return (
    <AllLoaded fresh queries={{ saved }}>
      {({ saved }) => (
        <DatasetForm
          key={`${name}/${reloads}`}
          onReload={reload}
          name={name}
          version={saved.version}
          start={saved}
          fields={saved.fields}
        />
      )}
    </AllLoaded>
  );
}
