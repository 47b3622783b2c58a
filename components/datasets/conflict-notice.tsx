'use client';

import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, client, errorCodeOf } from '@/components/api/client';
import { ON_DEMAND } from '@/components/api/on-demand';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/states';
import type { Dataset } from '@/lib/datasets/schema';
import { datasetOf, draftOf } from './draft';
import { mergeDatasets } from './merge';

/** What the edits started from. Version 0 is a dataset that is not stored. */
export interface Stored {
  version: number;
  dataset: Dataset;
}

interface ConflictNoticeProps {
  name: string;
  /** The server's, for a conflict that is not one of versions. */
  message: string;
  stored: Stored;
  mine: Dataset;
  onResolve: (stored: Stored, dataset: Dataset) => void;
}

export function ConflictNotice({ name, message, stored, mine, onResolve }: ConflictNoticeProps): ReactNode {
  // Under a key of its own, so that the page is not told that its dataset is gone.
  const latest = useQuery({
    queryKey: [...api.datasets.get.key({ input: { name } }), 'latest'],
    queryFn: () => client.datasets.get({ name }),
    ...ON_DEMAND,
  });
  if (errorCodeOf(latest.error) === 'NOT_FOUND') {
    const keep = <Button onClick={() => onResolve({ ...stored, version: 0 }, mine)}>Keep it as a new dataset</Button>;
    return (
      <Notice tone="bad" title="Somebody deleted this dataset" action={keep}>
        Your edits are still here.
      </Notice>
    );
  }
  if (latest.isPending) return null;
  if (!latest.data || latest.data.version === stored.version) {
    return (
      <Notice tone="bad" title="It was not saved">
        {message}
      </Notice>
    );
  }

  const theirs = { version: latest.data.version, dataset: datasetOf(draftOf(latest.data)) };
  const { dataset, taken, overruled } = mergeDatasets(stored.dataset, mine, theirs.dataset);
  return (
    <Notice
      tone="bad"
      title="Somebody saved this dataset while you were editing it"
      action={
        <div className="flex flex-wrap gap-2">
          <Button onClick={() => onResolve(theirs, theirs.dataset)}>Discard my edits</Button>
          <Button variant="primary" onClick={() => onResolve(theirs, dataset)}>
            Combine both
          </Button>
        </div>
      }
    >
      Your edits are still here, and are not saved. {taken.length > 0 && `They changed ${taken.join(', ')}. `}
      {overruled.length > 0 && `You both changed ${overruled.join(', ')}: combining keeps yours.`}
    </Notice>
  );
}
