import { loadModel } from '@/lib/datasets/datasets';
import { querySchema, type QueryInput } from '@/lib/datasets/query-schema';
import { resolveQuery } from '@/lib/datasets/resolve-query';
import { answerQuery } from '@/lib/rollups/answer';
import type { Answer } from '@/lib/rollups/schema';
import { logQuery } from './query-log';

export interface RunOptions {
  /** The chart whose heat it counts towards. */
  chart?: string;
  signal?: AbortSignal;
}

export async function runQuery(input: QueryInput, { chart, signal }: RunOptions = {}): Promise<Answer> {
  const startedAt = performance.now();
  const now = Date.now();
  const query = querySchema.parse(input);
  const resolved = resolveQuery(await loadModel(query.dataset), query, now);
  const routed = await answerQuery(resolved, { use: query.use, now, signal });
  const answer = {
    ...routed,
    timezone: query.time?.timezone ?? resolved.zone,
    durationMs: performance.now() - startedAt,
  };
  logQuery(query, chart, now, answer);
  return answer;
}
