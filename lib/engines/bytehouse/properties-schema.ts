import { z } from 'zod';
import { withMaxKeys } from '@/lib/core/record-schema';
import { workPeriodSchema } from './work-period-schema';

const count = z
  .number()
  .int()
  .min(0)
  .max(2 ** 31 - 1);

/** The PROPERTIES of a ByteHouse view that a user may set, under the names that it gives them. */
export const viewPropertiesSchema = z
  .strictObject({
    async_mv_enable_refresh: z.boolean(),
    async_mv_enbale_query_rewrite: z.boolean().describe('Spelt as ByteHouse spells it'),
    async_mv_enable_refresh_execute_serial: z.boolean().describe('One task at a time'),
    async_mv_max_refresh_task_num: count.min(1).describe('Tasks at a time, unless they are serial'),
    async_mv_refresh_execution_time: count.describe('The seconds that a task may take; 0 for no limit'),
    async_mv_refresh_task_bsp_mode: z.boolean(),
    async_mv_refresh_work_period: workPeriodSchema,
    async_mv_enable_trigger_all_mode: z.boolean().describe('Refreshes only once every base table has changed'),
    async_mv_excluded_trigger_tables: z.string().max(2000).describe('db.table names, separated by commas'),
    async_mv_enable_split_full_refresh: z.boolean(),
    async_mv_partition_refresh_max_limit: count.describe('Days back from today in which changes are looked for'),
    async_mv_partition_refresh_min_limit: count.describe('The most recent days, in which they are not'),
  })
  .partial();

export const querySettingsSchema = withMaxKeys(
  z.record(
    z.string().regex(/^[a-z]\w{0,99}$/i, 'The name of a setting has letters, digits and underscores only'),
    z.union([z.number(), z.string().min(1).max(1000), z.boolean()]),
  ),
  100,
).describe('By name. virtual_warehouse is the compute group');

export type ViewProperties = z.infer<typeof viewPropertiesSchema>;
export type QuerySettings = z.infer<typeof querySettingsSchema>;
export type SettingValue = QuerySettings[string];

/** What holds for a view whose definition does not name the property, by the vendor's manual. */
export const PROPERTY_DEFAULTS = {
  async_mv_enable_refresh: true,
  async_mv_enbale_query_rewrite: true,
  async_mv_enable_refresh_execute_serial: true,
  async_mv_max_refresh_task_num: 16,
  async_mv_refresh_execution_time: 0,
  async_mv_refresh_task_bsp_mode: true,
} satisfies ViewProperties;

/** Whether a definition's value, as text, is this one. */
export function isSameValue(text: string | undefined, value: SettingValue): boolean {
  if (typeof value !== 'boolean') return text === String(value);
  return text === String(Number(value)) || text?.toLowerCase() === String(value);
}
