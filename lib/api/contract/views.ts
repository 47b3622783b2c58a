import { z } from 'zod';
import {
  edgeKindSchema,
  healthSchema,
  partitionSchema,
  scanStateSchema,
  sourceSchema,
  viewKindSchema,
  viewStatusSchema,
} from '@/lib/monitor/schema';
import { connectionInput, nextCursor, pageInput, route, viewInput } from './route';

const instant = z.iso.datetime();
const YEAR_SECONDS = 366 * 86_400;

const rangeSeconds = z.coerce
  .number<number>()
  .int()
  .min(60)
  .max(YEAR_SECONDS)
  .default(86_400)
  .describe('How far back to look; the answer starts later when there is less history');

const viewSummary = viewStatusSchema.extend({
  connection: z.string(),
  asOf: instant.describe('When this was last seen in the warehouse'),
  lastKnownHealth: healthSchema.nullable().describe('Set while the connection is not being scanned'),
  healthSince: instant,
  defaultTargetLagSeconds: z.number(),
  targetLagEdited: z.boolean(),
  lastRun: z.object({ status: z.string(), startedAt: instant, durationMs: z.number().nullable() }).nullable(),
  reads: z.number().nullable().describe('Over the period of the sparkline; null without a query log'),
  readsSparkline: z.array(z.number().nullable()).describe('Oldest first'),
});

const viewDetail = viewSummary.extend({
  sourceDetails: z.array(sourceSchema),
  targetEngine: z.string().nullable(),
  dependsOn: z.array(z.string()),
  append: z.boolean().describe('Its refreshes add rows instead of replacing them'),
  caveats: z.array(z.string()).describe('What cannot be seen for this view, and why'),
  definition: z.string().describe('Secrets are masked'),
  definitions: z.array(z.object({ definition: z.string(), seenAt: instant })).describe('Every version, newest first'),
  scan: scanStateSchema,
});

const series = { from: instant, to: instant, stepSeconds: z.number() };

const lagHistory = z.object({
  ...series,
  targetLagSeconds: z.number(),
  points: z
    .array(z.object({ at: instant, lagSeconds: z.number().nullable(), health: healthSchema.nullable() }))
    .describe('Evenly spaced; the worst of each step. Both are null where nothing was scanned'),
  changes: z.array(z.object({ at: instant, health: healthSchema, reason: z.string() })).describe('Newest first'),
});

const overview = z.object({
  scan: scanStateSchema,
  total: z.number(),
  counts: z.record(healthSchema, z.number()),
  attention: z.array(viewSummary).describe('Broken, failing, paused and stale views, the most harmful first'),
  withinTarget: z.object({
    ...series,
    points: z.array(z.object({ at: instant, share: z.number().nullable() })),
  }),
});

const lineageNode = z.object({
  id: z.string().describe('database.name; a chart is "chart:NAME"'),
  type: z.enum(['table', 'view', 'plainView', 'dictionary', 'external', 'chart']),
  label: z.string(),
  database: z.string().nullable(),
  engine: z.string().nullable(),
  missing: z.boolean(),
  rows: z.number().nullable(),
  lastWriteAt: instant.nullable(),
  chart: z.string().nullable().describe('The name of the chart'),
  view: z
    .object({
      kind: viewKindSchema,
      health: healthSchema,
      reason: z.string(),
      lagSeconds: z.number().nullable(),
      upstreamCause: z.string().nullable(),
    })
    .nullable(),
});

const lineageEdge = z.object({
  from: z.string(),
  to: z.string(),
  kind: edgeKindSchema,
  causesLag: z.boolean().describe('It lies between a lagging view and the upstream cause'),
});

const lineage = z.object({ nodes: z.array(lineageNode), edges: z.array(lineageEdge), scan: scanStateSchema });

const VIEW = '/connections/{connection}/views/{id}';

export const viewsContract = {
  scan: route('viewer', 'POST', '/connections/{connection}/scan', 'Scan now, and answer once that scan is stored')
    .input(z.object(connectionInput).strict())
    .output(scanStateSchema),

  scanState: route('viewer', 'GET', '/connections/{connection}/scan', 'How the last scan went')
    .input(z.object(connectionInput))
    .output(scanStateSchema),

  list: route('viewer', 'GET', '/connections/{connection}/views', 'Every materialized view, with its health')
    .input(z.object({ ...connectionInput, ...pageInput }))
    .output(z.object({ views: z.array(viewSummary), scan: scanStateSchema, nextCursor })),

  get: route('viewer', 'GET', VIEW, 'One view, with its sources and definition')
    .input(z.object(viewInput))
    .output(viewDetail),

  partitions: route('viewer', 'GET', `${VIEW}/partitions`, 'The state of each source partition')
    .input(z.object({ ...viewInput, ...pageInput }))
    .output(z.object({ partitions: z.array(partitionSchema), nextCursor })),

  lagHistory: route('viewer', 'GET', `${VIEW}/lag`, 'Lag and health over time')
    .input(z.object({ ...viewInput, rangeSeconds }))
    .output(lagHistory),

  setTargetLag: route(
    'engineer',
    'PUT',
    `${VIEW}/target-lag`,
    'Set the lag that is acceptable; null restores the default',
  )
    .input(z.object({ ...viewInput, targetLagSeconds: z.int().min(0).max(YEAR_SECONDS).nullable() }).strict())
    .output(viewDetail),

  accept: route('engineer', 'POST', `${VIEW}/accept`, 'Accept suspect partitions as they are, until they change again')
    .input(
      z
        .object({
          ...viewInput,
          partitions: z
            .array(z.object({ table: z.string(), partitionId: z.string() }).strict())
            .max(100_000)
            .optional()
            .describe('Every suspect partition when left out'),
        })
        .strict(),
    )
    .output(z.object({ accepted: z.number() })),

  overview: route('viewer', 'GET', '/connections/{connection}/overview', 'What needs attention, and health over time')
    .input(z.object({ ...connectionInput, rangeSeconds }))
    .output(overview),

  lineage: route('viewer', 'GET', '/connections/{connection}/lineage', 'The graph from tables through views to charts')
    .input(
      z.object({
        ...connectionInput,
        focus: z.string().max(1000).optional().describe('Keep only this node and what is upstream or downstream of it'),
      }),
    )
    .output(lineage),
};

export type ViewSummary = z.infer<typeof viewSummary>;
export type ViewDetail = z.infer<typeof viewDetail>;
export type LagHistory = z.infer<typeof lagHistory>;
export type Overview = z.infer<typeof overview>;
export type Lineage = z.infer<typeof lineage>;
export type LineageNode = z.infer<typeof lineageNode>;
export type LineageEdge = z.infer<typeof lineageEdge>;
