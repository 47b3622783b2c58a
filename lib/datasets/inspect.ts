import { getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { isCodedError } from '@/lib/core/errors';
import { describeColumns, readTables } from '@/lib/engines/clickhouse/dataset-tables';
import type { Warehouse } from '@/lib/engines/warehouse';
import type { Expression } from '@/lib/sql/ast';
import { expressionSql } from '@/lib/sql/fragment';
import { tableId } from '@/lib/sql/table-ref';
import { sql, type Sql } from '@/lib/sql/template';
import { measureSql } from './answer-sql';
import { assertWellFormed, decomposer, distinctParts, fieldExpression, type Decomposed } from './measures';
import { fieldsOf, resolveDimension, resolveModel, typeLookup, type DatasetFacts, type FieldTypes } from './model';
import { namer, namesIn } from './names';
import { badRequest } from './problems';
import { nodesOf, resolveRelation, type NodeBody, type NodeFacts, type Relation } from './relation';
import { readRelation } from './rows';
import type { Dataset, DatasetCheck } from './schema';
import { bodySql, groupedSource, relationSql, selectClauses } from './source-sql';
import { readSelect } from './user-sql';

type Problem = DatasetCheck['problems'][number];

export type Inspection = { ok: true; facts: DatasetFacts } | { ok: false; problems: Problem[] };

type ByField<T> = [field: string, value: T][];

/** Gathers what is wrong with a draft, so that one mistake does not hide the others. */
class Problems {
  readonly found: Problem[] = [];

  /** The result in a list, which is empty if the work was refused. */
  async attempt<T>(field: string | null, work: () => T | Promise<T>, place = ''): Promise<T[]> {
    try {
      return [await work()];
    } catch (error) {
      if (!isCodedError(error, 'BAD_REQUEST', 'WAREHOUSE_ERROR')) throw error;
      this.found.push({ field, message: place + error.message });
      return [];
    }
  }

  async each<T, R>(fields: ByField<T>, work: (field: string, value: T) => R | Promise<R>): Promise<ByField<R>> {
    const results = fields.map(([field, value]) =>
      this.attempt(field, async (): Promise<[string, R]> => [field, await work(field, value)]),
    );
    return (await Promise.all(results)).flat();
  }

  /** One statement for all the fields; when that fails, one for each, to tell which are at fault. */
  async type<T>(fields: ByField<T>, ask: (values: T[]) => Promise<string[]>): Promise<FieldTypes> {
    if (fields.length === 0) return [];
    try {
      const types = await ask(fields.map(([, value]) => value));
      return fields.map(([field], index) => [field, types[index] ?? '']);
    } catch (error) {
      if (!isCodedError(error, 'WAREHOUSE_ERROR')) throw error;
      return this.each(fields, async (_, value) => (await ask([value]))[0] ?? '');
    }
  }
}

/** Asks the warehouse what a dataset's tables hold and what its expressions give. It reads no rows. */
export async function inspectDataset(dataset: Dataset): Promise<Inspection> {
  const warehouse = await warehouseOf(await getConnection(dataset.connection));
  const problems = new Problems();
  const failure: Inspection = { ok: false, problems: problems.found };
  const failed = (): boolean => problems.found.length > 0;

  const inspected = [dataset.source, ...dataset.joins].map((node, index) =>
    problems.attempt(null, () => inspectNode(warehouse, node), `${index === 0 ? 'Source' : 'Join'} "${node.alias}": `),
  );
  const nodes = (await Promise.all(inspected)).flat();
  if (failed()) return failure;
  const [relation] = await problems.attempt(null, async () => {
    const resolved = resolveRelation(dataset, nodes);
    await typesOf(warehouse, resolved, sql`SELECT 1 FROM ${relationSql(resolved)}`);
    return resolved;
  });
  if (!relation) return failure;

  const dimensions = Object.entries(dataset.dimensions);
  const measures = Object.entries(dataset.measures);
  await problems.each(measures, (name, measure) => {
    if (Object.hasOwn(dataset.dimensions, name)) throw badRequest('A dimension has the same name. Rename one.');
    assertWellFormed(measure);
  });
  const texts = [...dimensions, ...measures].flatMap(([name, field]): ByField<string> =>
    field.sql ? [[name, field.sql]] : [],
  );
  const inputs = await problems.each(texts, (_, text) => fieldExpression(text, nodesOf(relation)));
  const inputTypes = await problems.type(inputs, (expressions) => typeRows(warehouse, relation, expressions));
  if (failed()) return failure;

  const inputType = typeLookup(inputTypes);
  await problems.each(dimensions, (name, dimension) => resolveDimension(name, dimension, relation, inputType(name)));
  const decompose = decomposer({ nodes: nodesOf(relation), measures: new Map(measures), inputType });
  const decomposed = await problems.each(measures, decompose);
  const measureTypes = await problems.type(decomposed, (values) => typeMeasures(warehouse, relation, values));
  return failed() ? failure : { ok: true, facts: { nodes, inputTypes, measureTypes } };
}

export async function checkDataset(dataset: Dataset): Promise<DatasetCheck> {
  const inspection = await inspectDataset(dataset);
  if (!inspection.ok) return { fields: [], problems: inspection.problems };
  return { fields: fieldsOf(resolveModel('', dataset, inspection.facts)), problems: [] };
}

async function inspectNode(warehouse: Warehouse, node: Dataset['source']): Promise<NodeFacts> {
  const body = await bodyOf(warehouse, node);
  const columns = (await describeColumns(warehouse, bodySql(body))).map(({ name }) => name);
  return body.kind === 'table'
    ? { table: body.table, final: body.final, columns }
    : { table: null, final: false, columns };
}

async function bodyOf(warehouse: Warehouse, { table: id, sql: text }: Dataset['source']): Promise<NodeBody> {
  if (text !== undefined && id === undefined) return { kind: 'sql', query: readSelect(text) };
  if (text !== undefined || id === undefined) throw badRequest('Give either "table" or "sql".');
  const table = (await readTables(warehouse, [id])).find((candidate) => tableId(candidate) === id);
  if (!table) {
    throw badRequest(
      `There is no table "${id}" that user "${warehouse.username}" can see. Write database.name; system tables cannot be used.`,
    );
  }
  // Until they are merged, these engines hold rows that have been replaced or cancelled.
  const final = /(Replacing|Collapsing)MergeTree$/.test(table.engine);
  return { kind: 'table', table: { database: table.database, name: table.name }, final };
}

async function typesOf(warehouse: Warehouse, relation: Relation, select: Sql): Promise<string[]> {
  const { columns } = await readRelation(warehouse, relation, sql`${select} LIMIT 0`, { purpose: 'check' });
  return columns.map(({ type }) => type);
}

function typeRows(warehouse: Warehouse, relation: Relation, expressions: Expression[]): Promise<string[]> {
  const name = namer(namesIn(relation));
  const columns = expressions.map((expression) => ({ name: name('value'), value: expressionSql(expression) }));
  return typesOf(warehouse, relation, selectClauses({ columns, from: relationSql(relation) }));
}

function typeMeasures(warehouse: Warehouse, relation: Relation, measures: Decomposed[]): Promise<string[]> {
  const name = namer(namesIn(relation));
  const parts = distinctParts(measures).map((part) => ({ name: name(part.hint), part }));
  const nameOf = (key: string): string | undefined => parts.find(({ part }) => part.key === key)?.name;
  const columns = measures.map(({ value }) => ({ name: name('value'), value: measureSql(value, nameOf) }));
  const from = sql`(${groupedSource(relation, [], parts, [])})`;
  return typesOf(warehouse, relation, selectClauses({ columns, from }));
}
