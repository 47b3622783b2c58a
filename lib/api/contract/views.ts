import { z } from 'zod';
import {
  lagHistorySchema,
  lineageSchema,
  overviewSchema,
  partitionSchema,
  scanStateSchema,
  viewDetailSchema,
  viewSummarySchema,
} from '@/lib/monitor/schema';
import { ownerSchema } from '@/lib/owners/schema';
import { connectionInput, nextCursor, pageInput, rangeInput, READS, reasonInput, route, viewInput } from './route';

const YEAR_SECONDS = 366 * 86_400;
const VIEW = '/connections/{connection}/views/{id}';

const owned = { owner: ownerSchema.nullable() };
const listedViewSchema = viewSummarySchema.extend(owned);

export type ListedView = z.infer<typeof listedViewSchema>;

export const viewsContract = {
  scan: route(
    'viewer',
    'POST',
    '/connections/{connection}/scan',
    'Scan now, and answer once that scan is stored',
    READS,
  )
    .input(z.object(connectionInput).strict())
    .output(scanStateSchema),

  scanState: route('viewer', 'GET', '/connections/{connection}/scan', 'How the last scan went')
    .input(z.object(connectionInput))
    .output(scanStateSchema),

  list: route('viewer', 'GET', '/connections/{connection}/views', 'Every materialized view, with its health')
    .input(z.object({ ...connectionInput, ...pageInput }))
    .output(z.object({ views: z.array(listedViewSchema), scan: scanStateSchema, nextCursor })),

  get: route('viewer', 'GET', VIEW, 'One view, with its sources and definition')
    .input(z.object(viewInput))
    .output(viewDetailSchema.extend(owned)),

  partitions: route('viewer', 'GET', `${VIEW}/partitions`, 'The state of each source partition')
    .input(z.object({ ...viewInput, ...pageInput }))
    .output(z.object({ partitions: z.array(partitionSchema), nextCursor })),

  lagHistory: route('viewer', 'GET', `${VIEW}/lag`, 'Lag and health over time')
    .input(z.object({ ...viewInput, ...rangeInput }))
    .output(lagHistorySchema),

  setTargetLag: route(
    'engineer',
    'PUT',
    `${VIEW}/target-lag`,
    'Set the lag that is acceptable; null restores the default',
    { action: 'Set the target lag of a view' },
  )
    .input(z.object({ ...viewInput, targetLagSeconds: z.int().min(0).max(YEAR_SECONDS).nullable() }).strict())
    .output(viewDetailSchema),

  accept: route(
    'engineer',
    'POST',
    `${VIEW}/accept`,
    'Accept suspect or drifted partitions as they are, until they change again',
    { action: 'Accept suspect or drifted partitions' },
  )
    .input(
      z
        .object({
          ...viewInput,
          ...reasonInput,
          partitions: z
            .array(z.object({ table: viewInput.id, partitionId: z.string().max(255) }).strict())
            .max(100_000)
            .optional()
            .describe('Source partitions. With neither list: every suspect and every drifted partition'),
          targetPartitions: z
            .array(z.string().max(255))
            .max(100_000)
            .optional()
            .describe('Drifted partitions of its target. Drift needs a reason'),
        })
        .strict(),
    )
    .output(z.object({ accepted: z.number() })),

  overview: route('viewer', 'GET', '/connections/{connection}/overview', 'What needs attention, and health over time')
    .input(z.object({ ...connectionInput, ...rangeInput }))
    .output(overviewSchema),

  lineage: route('viewer', 'GET', '/connections/{connection}/lineage', 'The graph from tables through views to charts')
    .input(
      z.object({
        ...connectionInput,
        focus: z.string().max(1000).optional().describe('Keep only this node and what is upstream or downstream of it'),
      }),
    )
    .output(lineageSchema),
};

export type {
  LagHistory,
  Lineage,
  LineageEdge,
  LineageNode,
  Overview,
  ViewDetail,
  ViewSummary,
} from '@/lib/monitor/schema';
