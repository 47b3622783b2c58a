import { assertSelectAllowed } from '@/lib/blocks/guard';
import { warehouseOf } from '@/lib/connections/pool';
import { badRequest } from '@/lib/datasets/problems';
import { literalText } from '@/lib/doctor/lint/async-definition';
import { explainRewrite } from '@/lib/engines/bytehouse/explain';
import { isRefusal } from '@/lib/engines/clickhouse/errors';
import { readSessionDefaults } from '@/lib/engines/clickhouse/session';
import { isAsyncDialect } from '@/lib/engines/dialect-schema';
import { complaintOf } from '@/lib/sql-views/describe';
import type { Query, Setting } from '@/lib/sql/ast';
import { branchesOf } from '@/lib/sql/expressions';
import { selectSql } from '@/lib/sql/fragment';
import { parseStatement } from '@/lib/sql/parse';
import { printSelect } from '@/lib/sql/print';
import { qualifyTables } from '@/lib/sql/tables';
import { describeDiagnostics, validateSelect } from '@/lib/sql/validate';
import { mapQuery } from '@/lib/sql/walk';
import type { Explained } from './schema';

/** Which view the engine would answer a query from. The query is not run. */
export async function explainQuery(connectionId: string, text: string, signal?: AbortSignal): Promise<Explained> {
  const { query: written, settings } = readPasted(text);
  const warehouse = await warehouseOf({ id: connectionId });
  if (!isAsyncDialect(await warehouse.dialect())) {
    throw badRequest('ClickHouse rewrites no query to use a view. Import the query as a chart to have it routed.');
  }
  const query = qualifyTables(written, (await readSessionDefaults(warehouse)).database);
  await assertSelectAllowed(connectionId, query);
  // It changes what an outer join means, and so which views match.
  const nulls = settings.findLast(({ name }) => name === 'join_use_nulls');
  const requiredSettings = nulls && { join_use_nulls: Number(['1', 'true'].includes(literalText(nulls.value))) };
  try {
    const explanation = await explainRewrite(warehouse, selectSql(query), { requiredSettings, signal });
    return { ...explanation, ignoredSettings: settings.map(({ name }) => name).filter((name) => name !== nulls?.name) };
  } catch (error) {
    throw isRefusal(error) ? badRequest(complaintOf(error)) : error;
  }
}

/** A query from a log or a BI tool often ends in SETTINGS and FORMAT, which are set aside. */
function readPasted(text: string): { query: Query; settings: Setting[] } {
  const parsed = parseStatement(text);
  const statement = parsed.ok && parsed.value.kind === 'selectStatement' ? parsed.value : null;
  const validated = validateSelect(text);
  const diagnostics = validated.ok ? [] : validated.diagnostics;
  const isSetAside = (code: string): boolean =>
    code === 'settings' || (code === 'output-clause' && !statement?.outfile);
  const problems = diagnostics.filter(({ code }) => !isSetAside(code));
  if (!statement || problems.length > 0) throw badRequest(describeDiagnostics(problems));
  const bare = mapQuery(statement.query, (node) => (node.kind === 'select' ? { ...node, settings: [] } : node));
  // The first check stops at some number of diagnostics, which settings may have used up.
  const checked = validateSelect(printSelect(bare));
  if (!checked.ok) throw badRequest(checked.diagnostics.map(({ message }) => message).join('; '));
  const settings = [...branchesOf(statement.query).flatMap((select) => select.settings), ...statement.settings];
  return { query: checked.value, settings };
}
