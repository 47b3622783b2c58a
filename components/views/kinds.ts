import type { ViewKind } from '@/lib/monitor/schema';

export const KIND_LOOKS: Record<ViewKind, { label: string; meaning: string }> = {
  incremental: { label: 'Incremental', meaning: 'Fired by each insert into its source' },
  refreshable: { label: 'Refreshable', meaning: 'Rebuilt by ClickHouse on a schedule' },
  async: { label: 'Async', meaning: 'Refreshed by the warehouse, partition by partition' },
  managed: { label: 'Managed', meaning: 'Built and refreshed by Viewkeeper' },
};
