import { assertWritesAllowed, getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import type { Connection } from '@/lib/connections/schema';
import { digest } from '@/lib/core/digest';
import { CodedError, isCodedError } from '@/lib/core/errors';
import { counted } from '@/lib/core/words';
import { badRequest } from '@/lib/datasets/problems';
import { refreshAsyncView } from '@/lib/engines/bytehouse/commands';
import { createAsyncView } from '@/lib/engines/bytehouse/create-view';
import { validateView, type Validation } from '@/lib/engines/bytehouse/explain';
import { isRefusal } from '@/lib/engines/clickhouse/errors';
import { createDatabase, hasDatabase } from '@/lib/engines/clickhouse/managed-tables';
import type { Dialect } from '@/lib/engines/dialect-schema';
import type { Warehouse } from '@/lib/engines/warehouse';
import { keyText } from '@/lib/sql-views/keys';
import { remarksOf } from '@/lib/sql-views/remarks';
import { selectSql } from '@/lib/sql/fragment';
import { tableId } from '@/lib/sql/table-ref';
import { display, type Sql } from '@/lib/sql/template';
import { findingsFor } from './advice';
import { defineView, type Defined } from './define';
import { whyNoAsyncViews, type AsyncViewDraft, type CreateAnswer, type CreateInput, type CreatePlan } from './schema';

interface Planned {
  plan: CreatePlan;
  statements: Sql[];
}

/** Without `confirm` it writes nothing, and answers the mistakes of a definition instead of throwing them. */
export async function createView(connectionId: string, input: CreateInput): Promise<CreateAnswer> {
  const connection = await getConnection(connectionId);
  if (input.confirm) assertWritesAllowed(connection);
  const warehouse = await warehouseOf(connection);
  const id = tableId({ database: connection.ownDatabase, name: input.name });
  let planned: Planned;
  try {
    planned = await planCreation(connection, warehouse, input);
  } catch (error) {
    const errors = isCodedError(error) && !input.confirm ? remarksOf(error) : null;
    if (!errors) throw error;
    return { id, status: 'invalid', errors, plan: null };
  }
  const { plan, statements } = planned;
  if (!input.confirm) return { id, status: 'planned', errors: [], plan };
  assertConfirmed(plan, input);
  for (const statement of statements) await warehouse.command(statement, { purpose: 'action' });
  return { id, status: 'created', errors: [], plan };
}

async function planCreation(connection: Connection, warehouse: Warehouse, draft: AsyncViewDraft): Promise<Planned> {
  const dialect = await warehouse.dialect();
  const refusal = whyNoAsyncViews(dialect);
  if (refusal !== null) throw badRequest(refusal);
  const defined = await defineView(connection, warehouse, draft);
  const { definition, columns, tables } = defined;
  const { view, target, every } = definition;
  const create = createAsyncView(definition);
  const statements = [
    ...((await hasDatabase(warehouse, view.database)) ? [] : [createDatabase(view.database)]),
    create,
    // Nothing else would ever fill it for the first time.
    ...(every === null && dialect === 'bytehouse' ? [refreshAsyncView(view, 'ASYNC')] : []),
  ];
  const plan = {
    sql: statements.map(display),
    basedOn: digest(display(create)),
    columns,
    partitionBy: 'to' in target ? '' : keyText(target.partitionBy),
    orderBy: 'to' in target ? '' : keyText(target.orderBy),
    validation: dialect === 'bytehouse' ? await validate(warehouse, defined) : null,
    findings: findingsFor(view, create, tables),
    cautions: cautionsFor(defined, dialect),
  };
  return { plan, statements };
}

async function validate(warehouse: Warehouse, { definition: { query, settings } }: Defined): Promise<Validation> {
  const requiredSettings = Number(settings.join_use_nulls) === 1 ? { join_use_nulls: 1 } : undefined;
  try {
    return await validateView(warehouse, selectSql(query, { pretty: true }), { requiredSettings });
  } catch (error) {
    // A release that lacks the statement says nothing of the SELECT.
    if (isRefusal(error)) return { verdict: 'unknown', reason: 'The statement was refused.', raw: error.message };
    throw error;
  }
}

function cautionsFor({ definition, existing }: Defined, dialect: Dialect): string[] {
  const held = existing?.rows ? ` It has ${counted(existing.rows, 'row')} now.` : '';
  const cautions = [
    existing && `Each refresh replaces the rows in partitions of ${tableId(existing)}.${held}`,
    definition.every === null &&
      dialect === 'byconity' &&
      'ByConity fills a manual view only by a REFRESH that names a PARTITION or has a WHERE. Until then it is empty.',
  ];
  return cautions.filter((caution) => typeof caution === 'string');
}

function assertConfirmed({ basedOn, validation, findings }: CreatePlan, input: CreateInput): void {
  if (input.to !== undefined && input.basedOn === undefined) {
    throw badRequest(`A refresh replaces the rows of ${input.to}. Read the plan first, and send its "basedOn".`);
  }
  if ((input.basedOn ?? basedOn) !== basedOn) {
    throw new CodedError('CONFLICT', 'The statement is no longer the one that was shown. Read the plan again.');
  }
  const fault = findings.find(({ severity }) => severity === 'error');
  if (fault) throw badRequest(`${fault.message} ${fault.fix}`);
  if (validation?.verdict === 'invalid' && !input.despiteValidation) {
    const reason = validation.reason?.replace(/\.$/, '') ?? 'it gives no reason';
    throw badRequest(
      `ByteHouse does not accept this SELECT for a view: ${reason}. Change it, or create it in SQL with "despiteValidation".`,
    );
  }
}
