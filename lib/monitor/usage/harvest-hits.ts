import { CodedError, isCodedError } from '@/lib/core/errors';
import { readHitExtent, readHitLog } from '@/lib/engines/bytehouse/hit-log';
import { queryLogNotice, type QueryLog } from '@/lib/engines/bytehouse/query-log';
import { errorRemedy } from '@/lib/engines/clickhouse/logs/log-access';
import type { Notice } from '@/lib/engines/snapshot';
import type { Harvest } from '../logs/stream';
import { harvestReads } from './harvest-reads';
import { harvestRewrites } from './harvest-rewrites';

/** The usage of async views, whose hits are mostly queries that the engine rewrote. */
export async function harvestHits(harvest: Harvest, queryLog: () => Promise<QueryLog>): Promise<(Notice | null)[]> {
  const { warehouse } = harvest;
  const counted: { log?: QueryLog } = {};
  const usable = async (): Promise<QueryLog> => {
    const log = await queryLog();
    // Without it, each hit would pass for a miss.
    if (!log.typeOf('materialized_views'))
      throw new CodedError('WAREHOUSE_ERROR', 'query_log has no column materialized_views.');
    return log;
  };
  const notice = await harvestReads(harvest, {
    readExtent: async (request) => readHitExtent(warehouse, await usable(), request),
    explain: (error) => queryLogNotice(error, warehouse.username),
    read: async (slice, request) => readHitLog(warehouse, (counted.log = await usable()), slice, request),
    caveat: async () => (await queryLog()).partial,
  });
  try {
    if (counted.log) await harvestRewrites(harvest, counted.log);
    return [notice];
  } catch (error) {
    if (!isCodedError(error)) throw error;
    const message = 'The time that rewriting takes could not be read from query_log.';
    return [notice, { code: 'rewrite-time-failed', message, remedy: errorRemedy(error) }];
  }
}
