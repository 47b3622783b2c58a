import { getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import type { Connection } from '@/lib/connections/schema';
import { groupBy, unique } from '@/lib/core/collections';
import { isCodedError } from '@/lib/core/errors';
import { findManagedView } from '@/lib/refresh/managed-views';
import { digestSpec } from '@/lib/refresh/spec';
import { maskSecrets } from '@/lib/sql/mask';
import { tableId } from '@/lib/sql/table-ref';
import { mappingOf } from './alignment/mapping';
import { keyText } from './keys';
import { measure, partitionsOf, type Measures, type Pair } from './measure';
import { assertNoCycle, tableFor } from './place';
import { planView, type ViewPlan } from './plan';
import { remark, remarksOf } from './remarks';
import type { CheckInput, CheckReport, SqlViewCheck } from './schema';
import { blindSpotOf, warningsOf } from './warnings';

const EXAMPLES = 12;

/** What saving this definition would give, or what a save would refuse. Writes nothing. */
export async function checkSqlView(
  connectionId: string,
  input: CheckInput,
  signal?: AbortSignal,
): Promise<SqlViewCheck> {
  const connection = await getConnection(connectionId);
  try {
    return { valid: true, errors: [], report: await reportOn(connection, input, signal) };
  } catch (error) {
    if (!isCodedError(error, 'BAD_REQUEST', 'CONFLICT', 'FORBIDDEN')) throw error;
    const field = { name: error.code === 'CONFLICT' ? 'id' : 'sql', text: '' } as const;
    const errors = remarksOf(error) ?? [remark(field, null, error.code.toLowerCase(), error.message)];
    return { valid: false, errors, report: null };
  }
}

async function reportOn(connection: Connection, input: CheckInput, signal?: AbortSignal): Promise<CheckReport> {
  const { id } = input;
  if (id !== undefined) await tableFor(connection, id);
  const plan = await planView(connection, input);
  if (id !== undefined) await assertNoCycle(connection.id, id, plan);
  const measures = await measure(await warehouseOf(connection), plan, input.rows, signal);
  const targets = unique(measures.pairs?.map(({ target }) => target) ?? []).length;
  const { otherSources, ignoredSources } = plan.spec;
  return {
    columns: plan.columns,
    proposed: plan.proposed,
    partitionBy: plan.partitionBy.text,
    orderBy: plan.orderBy.text,
    rows: measures.rows,
    alignment: alignmentOf(plan, measures, targets),
    otherSources: [...otherSources, ...ignoredSources]
      .map((table) => ({
        id: tableId(table),
        ignored: ignoredSources.includes(table),
        followed: blindSpotOf(plan.sources.live.get(tableId(table))) === null,
      }))
      .sort((a, b) => a.id.localeCompare(b.id)),
    warnings: warningsOf(plan, targets, measures.failure),
    effect: id === undefined ? null : await effectOf(connection.id, id, plan),
  };
}

function alignmentOf(plan: ViewPlan, { pairs, complete }: Measures, targets: number): CheckReport['alignment'] {
  const { alignment } = plan;
  if (!alignment.aligned) {
    const reasons = alignment.obstacles.map(({ span, code, message, fix }) =>
      remark(span ? plan.field : plan.partitionBy, span, code, message, fix),
    );
    return { aligned: false, reasons };
  }
  const { source, feeds } = alignment.origin;
  const repeats = (side: keyof Pair): boolean => groupBy(pairs ?? [], (pair) => pair[side]).size < (pairs?.length ?? 0);
  const seen = pairs && { fansOut: repeats('source'), fansIn: repeats('target') };
  return {
    aligned: true,
    source: tableId(source.table),
    sourceKey: maskSecrets(keyText(source.partitionKey)),
    targetKey: maskSecrets(unique(feeds.map(({ key }) => keyText(key))).join(' and ')),
    mapping: mappingOf(
      source.partitionKey,
      feeds.map(({ key }) => key),
      seen,
    ),
    sourcePartitions: partitionsOf(plan, alignment.origin).length,
    targetPartitions: complete ? targets : null,
    examples: (pairs ?? []).slice(0, EXAMPLES).map(({ source, target }) => ({ source, target })),
  };
}

async function effectOf(connectionId: string, id: string, { spec }: ViewPlan): Promise<CheckReport['effect']> {
  const view = await findManagedView(connectionId, id);
  if (!view) return 'create';
  return view.specDigest === digestSpec(spec) ? 'keep' : 'rebuild';
}
