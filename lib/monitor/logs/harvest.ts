import type { Notice } from '@/lib/engines/snapshot';
import { harvestPushes, storedPushes } from '../runs/harvest-pushes';
import { harvestRefreshes } from '../runs/harvest-refreshes';
import type { LastPush } from '../runs/last-push';
import { harvestReads } from '../usage/harvest-reads';
import type { Harvest, HarvestLimits } from './stream';

const LIMITS: HarvestLimits = { maxRows: 500_000, maxEntries: 5000, maxShapes: 5000 };

export interface Harvested {
  notices: Notice[];
  /** By view id. A view through which no insert was ever seen has no entry. */
  pushes: Map<string, LastPush>;
}

/** Brings runs and usage up to date, in at most six queries. A log that cannot be read gives a notice. */
export async function harvestLogs(scan: Omit<Harvest, 'limits'>, limits = LIMITS): Promise<Harvested> {
  const notices = new Map<string, Notice>();
  for (const harvest of [harvestRefreshes, harvestPushes, harvestReads]) {
    const notice = await harvest({ ...scan, limits });
    if (notice) notices.set(notice.code, notice);
  }
  return { notices: [...notices.values()], pushes: await storedPushes(scan.connectionId) };
}
