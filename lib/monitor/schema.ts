import { z } from 'zod';
import { asyncStateSchema } from '@/lib/engines/async-view-schema';
import { clusterSchema } from '@/lib/engines/cluster-schema';

/** Worst first: the order of precedence. */
export const HEALTHS = ['broken', 'failing', 'paused', 'stale', 'behind', 'unknown', 'fresh'] as const;
const PARTITION_STATES = ['fresh', 'added', 'changed', 'dropped', 'suspect', 'unknown'] as const;

export const healthSchema = z.enum(HEALTHS);
export const partitionStateSchema = z.enum(PARTITION_STATES);
export const viewKindSchema = z.enum(['incremental', 'refreshable', 'async', 'managed']);

const instant = z.iso.datetime();
const asyncMode = asyncStateSchema.shape.mode.optional();

export const noticeSchema = z.object({
  code: z.string(),
  message: z.string().describe('What could not be read, and what is unknown as a result'),
  remedy: z.string().describe('What to do about it, with the exact statement where there is one'),
});

export const scanStateSchema = z.object({
  status: z
    .enum(['pending', 'ok', 'failed', 'overdue', 'paused'])
    .describe('pending: never scanned. failed: the last attempt failed. overdue, paused: scans have stopped'),
  current: z.boolean().describe('The last scan succeeded, and is recent enough for its health to be shown'),
  lastAttemptAt: instant.nullable(),
  lastSuccessAt: instant.nullable().describe('The time of the state that is shown'),
  durationMs: z.number().nullable(),
  error: z.object({ code: z.string(), message: z.string() }).nullable(),
  notices: z.array(noticeSchema),
  serverVersion: z.string().nullable(),
  cluster: clusterSchema.nullable().describe('Its nodes at the last scan, if the connection names one'),
});

export const edgeKindSchema = z
  .enum(['trigger', 'read', 'lookup', 'target', 'dependsOn', 'chart'])
  .describe(
    'trigger: inserts fire the view. read: read whole at each refresh. lookup: joined or looked up. target: the view writes it',
  );

const sourceSchema = z.object({
  id: z.string(),
  role: z.enum(['trigger', 'read', 'lookup']),
  engine: z.string().nullable().describe('Null when the table is missing or may not be seen'),
  via: z.string().nullable().describe('The plain view or dictionary through which it is read'),
  rows: z.number().nullable(),
  lastWriteAt: instant.nullable(),
});

export const acceptanceSchema = z.object({ by: z.string(), at: instant, reason: z.string().nullable() });

const versionSchema = z.object({ version: z.string().describe('Exact: it can exceed 2^53'), at: instant.nullable() });

export const partitionSchema = z.object({
  table: z.string(),
  partitionId: z.string(),
  state: partitionStateSchema,
  date: z.string().nullable().describe('YYYY-MM-DD: its first day, when the table is partitioned by time'),
  rowsThen: z.number().nullable().describe('Source rows when the view last had all of them'),
  rowsNow: z.number().nullable(),
  since: instant.nullable().describe('The oldest change that the view lacks'),
  reason: z.string().nullable(),
  targetPartitions: z.array(z.string()).nullable().describe('Those it affects; null when any may be'),
  verifiedAs: z
    .array(z.string())
    .nullable()
    .describe('The ids to verify or repair it by; null when that takes the whole view'),
  drifted: z.boolean().describe('Verification found drift in a target partition that it feeds'),
  accepted: acceptanceSchema.nullable().describe('Set while it is fresh only because an engineer accepted it'),
  versions: z
    .object({
      partition: z.string().describe('The value of the partition key, as an SQL literal'),
      before: versionSchema.nullable().describe('What the view was last refreshed from'),
      now: versionSchema.nullable(),
    })
    .optional()
    .describe("Only for an async view: the engine's own versions"),
});

export const viewStatusSchema = z.object({
  id: z.string(),
  database: z.string(),
  name: z.string(),
  kind: viewKindSchema,
  asyncMode,
  health: healthSchema,
  reason: z.string().describe('Why, in one sentence'),
  nextStep: z.string().nullable(),
  lagSeconds: z.number().nullable(),
  targetLagSeconds: z.number(),
  upstreamCause: z.string().nullable().describe('The upstream view that the lag comes from'),
  rejectsInserts: z.boolean().describe('Inserts into its source fail because of it'),
  halted: z.boolean().describe('A managed view that failed too often, and waits for an engineer to resume it'),
  sources: z.array(z.string()),
  target: z.string().nullable(),
  stalePartitions: z.number().describe('Source partitions that are added, changed, dropped or suspect'),
  driftedPartitions: z.number().describe('Target partitions in which verification found drift that still stands'),
  totalPartitions: z.number(),
  schedule: z.string().nullable().describe('In words, such as "every 5 minutes"'),
  nextRunAt: instant.nullable(),
  running: z.boolean(),
  rows: z.number().nullable(),
  bytes: z.number().nullable(),
  dependents: z.number().describe('Views downstream of it'),
});

export const viewSummarySchema = viewStatusSchema.extend({
  connection: z.string(),
  asOf: instant.describe('When this was last seen in the warehouse'),
  lastKnownHealth: healthSchema.nullable().describe('Set while the connection is not being scanned'),
  healthSince: instant,
  defaultTargetLagSeconds: z.number(),
  targetLagEdited: z.boolean(),
  routingStopped: z.boolean().describe("It is a rollup that no query is routed to, by an engineer's choice"),
  lastRun: z.object({ status: z.string(), startedAt: instant, durationMs: z.number().nullable() }).nullable(),
  reads: z.number().nullable().describe('Over the period of the sparkline; null without a query log'),
  readsSparkline: z.array(z.number().nullable()).describe('Oldest first'),
});

export const viewDetailSchema = viewSummarySchema.extend({
  sourceDetails: z.array(sourceSchema),
  targetEngine: z.string().nullable(),
  dependsOn: z.array(z.string()),
  append: z.boolean().describe('Its refreshes add rows instead of replacing them'),
  async: asyncStateSchema.nullable().describe('What ByteHouse or ByConity says of it; null for the other kinds'),
  caveats: z.array(z.string()).describe('What cannot be seen for this view, and why'),
  definition: z.string().describe('Secrets are masked'),
  definitions: z.array(z.object({ definition: z.string(), seenAt: instant })).describe('Every version, newest first'),
  scan: scanStateSchema,
});

const series = { from: instant, to: instant, stepSeconds: z.number() };

export const lagHistorySchema = z.object({
  ...series,
  targetLagSeconds: z.number(),
  points: z
    .array(z.object({ at: instant, lagSeconds: z.number().nullable(), health: healthSchema.nullable() }))
    .describe('Evenly spaced; the worst of each step. Both are null where nothing was scanned'),
  changes: z.array(z.object({ at: instant, health: healthSchema, reason: z.string() })).describe('Newest first'),
});

export const overviewSchema = z.object({
  scan: scanStateSchema,
  total: z.number(),
  counts: z.record(healthSchema, z.number()),
  attention: z.array(viewSummarySchema).describe('Broken, failing, paused and stale views, the most harmful first'),
  withinTarget: z.object({
    ...series,
    points: z.array(z.object({ at: instant, share: z.number().nullable() })),
  }),
});

const lineageNodeSchema = z.object({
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
      asyncMode,
      health: healthSchema,
      reason: z.string(),
      lagSeconds: z.number().nullable(),
      upstreamCause: z.string().nullable(),
    })
    .nullable(),
});

const lineageEdgeSchema = z.object({
  from: z.string(),
  to: z.string(),
  kind: edgeKindSchema,
  causesLag: z.boolean().describe('It lies between a lagging view and the upstream cause'),
});

export const lineageSchema = z.object({
  nodes: z.array(lineageNodeSchema),
  edges: z.array(lineageEdgeSchema),
  scan: scanStateSchema,
});

/** The healths that call for a person. */
export const UNHEALTHY: readonly Health[] = ['broken', 'failing', 'paused', 'stale'];

export type Health = z.infer<typeof healthSchema>;
export type PartitionState = z.infer<typeof partitionStateSchema>;
export type ViewKind = z.infer<typeof viewKindSchema>;
export type ScanState = z.infer<typeof scanStateSchema>;
export type EdgeKind = z.infer<typeof edgeKindSchema>;
export type Acceptance = z.infer<typeof acceptanceSchema>;
export type ViewSource = z.infer<typeof sourceSchema>;
export type PartitionDiff = z.infer<typeof partitionSchema>;
export type ViewStatus = z.infer<typeof viewStatusSchema>;
export type ViewSummary = z.infer<typeof viewSummarySchema>;
export type ViewDetail = z.infer<typeof viewDetailSchema>;
export type LagHistory = z.infer<typeof lagHistorySchema>;
export type Overview = z.infer<typeof overviewSchema>;
export type Lineage = z.infer<typeof lineageSchema>;
export type LineageNode = z.infer<typeof lineageNodeSchema>;
export type LineageEdge = z.infer<typeof lineageEdgeSchema>;
