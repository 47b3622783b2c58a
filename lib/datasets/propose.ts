import { getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { CodedError } from '@/lib/core/errors';
import { describeColumns, readTables, type TypedColumn } from '@/lib/engines/clickhouse/dataset-tables';
import { identifier } from '@/lib/sql/build';
import { parseType } from '@/lib/sql/parse';
import { printExpression } from '@/lib/sql/print';
import { tableId } from '@/lib/sql/table-ref';
import { tableName } from '@/lib/sql/template';
import { typeFamily } from '@/lib/sql/types';
import type { Dataset, Dimension, Measure, TableProposal, TableSummary } from './schema';

const ALIAS = 't';
const NUMBERS = ['integer', 'float', 'decimal'];
const GROUPABLE = ['integer', 'boolean', 'string', 'enum', 'uuid', 'date', 'datetime'];

/** Leaves out Viewkeeper's own tables and the inner tables of views. */
export async function listTables(connectionId: string): Promise<TableSummary[]> {
  const connection = await getConnection(connectionId);
  const { databases, ownDatabase } = connection;
  return (await readTables(await warehouseOf(connection)))
    .filter(({ database }) => database !== ownDatabase && (databases.length === 0 || databases.includes(database)))
    .filter(({ name }) => !name.startsWith('.'))
    .map((table) => ({ id: tableId(table), engine: table.engine, rows: table.rows }));
}

export async function proposeDataset(connection: string, id: string): Promise<TableProposal> {
  const warehouse = await warehouseOf({ id: connection });
  const [table] = await readTables(warehouse, [id]);
  if (!table) throw new CodedError('NOT_FOUND', `There is no table "${id}" on "${connection}". Write database.name.`);
  const columns = await describeColumns(warehouse, tableName(table));
  const source = { alias: ALIAS, table: id };
  return { columns, dataset: { connection, timezone: 'UTC', source, joins: [], ...proposeFields(columns) } };
}

/** A number is summed and averaged, unless its name says that it identifies something. */
function proposeFields(columns: readonly TypedColumn[]): Pick<Dataset, 'dimensions' | 'measures'> {
  const dimensions = new Map<string, Dimension>();
  const measures: [string, Measure][] = [['rows', { agg: 'count' }]];
  for (const { name, type } of columns) {
    const parsed = parseType(type);
    const family = parsed.ok ? typeFamily(parsed.value) : 'other';
    const sql = printExpression(identifier(ALIAS, name));
    const isKey = family === 'integer' && /(^|_)(id|key|code|ID)$|[a-z](Id|ID)$/.test(name);
    if (NUMBERS.includes(family) && !isKey) {
      measures.push([`total_${name}`, { agg: 'sum', sql }], [`average_${name}`, { agg: 'avg', sql }]);
    } else if (GROUPABLE.includes(family)) dimensions.set(name, { sql });
  }
  const free = (name: string): string => (dimensions.has(name) ? free(`${name}_`) : name);
  return {
    dimensions: Object.fromEntries(dimensions),
    measures: Object.fromEntries(measures.map(([name, measure]) => [free(name), measure])),
  };
}
