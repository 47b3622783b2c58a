import { z } from 'zod';
import { querySchema, timeRangeSchema } from '@/lib/datasets/query-schema';
import { savedFields } from '@/lib/datasets/schema';
import { ROUTE_KINDS } from '@/lib/rollups/schema';

export const CHART_TYPES = ['line', 'area', 'bar', 'pie', 'number', 'table'] as const;

export const HEAT_DAYS = 7;
const DASHBOARD_COLUMNS = 12;

const described = { title: z.string().min(1).max(200), description: z.string().max(2000).optional() };

export const chartSchema = z.strictObject({ ...described, type: z.enum(CHART_TYPES), query: querySchema });

const heatSchema = z
  .object({
    queries: z.int(),
    hitRate: z.number().nullable().describe('The share that a rollup answered, wholly or in part'),
    meanMs: z.number().nullable(),
    sourceMs: z.number().nullable().describe('The mean of those that the source answered'),
    rollupMs: z.number().nullable().describe('The mean of the others'),
    lastRoute: z.enum(ROUTE_KINDS).nullable(),
  })
  .describe(`The chart's queries of the last ${HEAT_DAYS} days`);

export const savedChartSchema = z.object({
  ...savedFields,
  ...chartSchema.shape,
  connection: z.string(),
  heat: heatSchema,
});

export const dashboardSchema = z.strictObject({
  ...described,
  charts: z
    .array(
      z.strictObject({
        chart: z.string().max(100),
        width: z.int().min(1).max(DASHBOARD_COLUMNS).default(6).describe(`Out of ${DASHBOARD_COLUMNS} columns`),
      }),
    )
    .min(1)
    .max(100),
  timeRange: timeRangeSchema.optional().describe('Replaces the range of each chart that has a time field'),
});

export const savedDashboardSchema = z.object({
  ...savedFields,
  ...dashboardSchema.shape,
  connections: z.array(z.string()).describe('Those of its charts'),
});

export type Chart = z.infer<typeof chartSchema>;
export type ChartInput = z.input<typeof chartSchema>;
export type Heat = z.infer<typeof heatSchema>;
export type SavedChart = z.infer<typeof savedChartSchema>;
export type Dashboard = z.infer<typeof dashboardSchema>;
export type DashboardInput = z.input<typeof dashboardSchema>;
export type SavedDashboard = z.infer<typeof savedDashboardSchema>;
