import { getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { isCodedError } from '@/lib/core/errors';
import { describeColumns, readTables } from '@/lib/engines/clickhouse/dataset-tables';
import type { Warehouse } from '@/lib/engines/warehouse';
import type { Expression } from '@/lib/sql/ast';
import { expressionSql } from '@/lib/sql/fragment';
import { printExpression } from '@/lib/sql/print';
import { tableId } from '@/lib/sql/table-ref';
import { sql, type Sql } from '@/lib/sql/template';
import { measureSql } from './answer-sql';
import { assertWellFormed, decomposer, distinctParts, fieldExpression, type Decomposed } from './measures';
import { fieldsOf, resolveDimension, resolveModel, typeLookup, type DatasetFacts } from './model';
import { namer, namesIn } from './names';
import { badRequest } from './problems';
import { nodesOf, resolveRelation, type NodeBody, type NodeFacts, type Relation } from './relation';
import { readRelation } from './rows';
import type { Dataset, DatasetCheck } from './schema';
import { bodySql, groupedSource, relationSql, selectClauses } from './source-sql';
import { readSelect } from './user-sql';

type Problem = DatasetCheck['problems'][number];
type Types = DatasetFacts['types'];

export type Inspection = { ok: true; facts: DatasetFacts } | { ok: false; problems: Problem[] };

/** Something to learn about one field, or about the relation when `field` is null. */
interface Probe<T> {
  field: string | null;
  subject: T;
}

/** Asks the warehouse what a dataset's tables hold and what its expressions give. It reads no rows. */
export async function inspectDataset(dataset: Dataset): Promise<Inspection> {
  const warehouse = await warehouseOf(await getConnection(dataset.connection));
  const problems: Problem[] = [];
  const attempt = async <T>(field: string | null, work: () => T | Promise<T>, place = ''): Promise<T[]> => {
    try {
      return [await work()];
    } catch (error) {
      if (!isCodedError(error, 'BAD_REQUEST', 'WAREHOUSE_ERROR')) throw error;
      problems.push({ field, message: place + error.message });
      return [];
    }
  };
  const each = async <T, R>(entries: [string, T][], work: (name: string, value: T) => R): Promise<Probe<R>[]> => {
    const probes = entries.map(([field, value]) => attempt(field, () => ({ field, subject: work(field, value) })));
    return (await Promise.all(probes)).flat();
  };
  /** One statement for all; when that fails, one for each, to tell which are at fault. */
  const typeAll = async <T>(probes: Probe<T>[], type: (subjects: T[]) => Promise<Types>): Promise<Types> => {
    if (probes.length === 0) return [];
    return type(probes.map(({ subject }) => subject)).catch(async (error: unknown) => {
      if (!isCodedError(error, 'WAREHOUSE_ERROR')) throw error;
      return (await Promise.all(probes.map(({ field, subject }) => attempt(field, () => type([subject]))))).flat(2);
    });
  };

  const inspected = [dataset.source, ...dataset.joins].map((node, index) =>
    attempt(null, () => inspectNode(warehouse, node), `${index === 0 ? 'Source' : 'Join'} "${node.alias}": `),
  );
  const nodes = (await Promise.all(inspected)).flat();
  if (problems.length > 0) return { ok: false, problems };
  const [relation] = await attempt(null, async () => {
    const resolved = resolveRelation(dataset, nodes);
    await typesOf(warehouse, resolved, selectClauses({ columns: [ONE], from: relationSql(resolved) }), []);
    return resolved;
  });
  if (!relation) return { ok: false, problems };

  const dimensions = Object.entries(dataset.dimensions);
  const measures = Object.entries(dataset.measures);
  const read = (texts: (string | undefined)[]): Expression[] =>
    texts.filter((text) => text !== undefined).map((text) => fieldExpression(text, nodesOf(relation)));
  const rowProbes = [
    ...(await each(dimensions, (_, dimension) => read([dimension.sql]))),
    ...(await each(measures, (name, measure) => {
      if (Object.hasOwn(dataset.dimensions, name)) throw badRequest('A dimension has the same name. Rename one.');
      assertWellFormed(measure);
      return read([measure.sql, measure.where]);
    })),
  ].filter(({ subject }) => subject.length > 0);
  const rowTypes = await typeAll(rowProbes, (subjects) => typeRows(warehouse, relation, subjects.flat()));
  if (problems.length > 0) return { ok: false, problems };

  const typeOf = typeLookup(rowTypes);
  await each(dimensions, (name, dimension) => resolveDimension(name, dimension, relation, typeOf));
  const decompose = decomposer({ nodes: nodesOf(relation), measures: new Map(measures), typeOf });
  const measureTypes = await typeAll(await each(measures, decompose), (all) => typeMeasures(warehouse, relation, all));
  return problems.length > 0
    ? { ok: false, problems }
    : { ok: true, facts: { nodes, types: [...rowTypes, ...measureTypes] } };
}

export async function checkDataset(dataset: Dataset): Promise<DatasetCheck> {
  const inspection = await inspectDataset(dataset);
  if (!inspection.ok) return { fields: [], problems: inspection.problems };
  return { fields: fieldsOf(resolveModel('', dataset, inspection.facts)), problems: [] };
}

const ONE = { name: '_one', value: sql`1` };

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

async function typesOf(warehouse: Warehouse, relation: Relation, select: Sql, of: Expression[]): Promise<Types> {
  const { columns } = await readRelation(warehouse, relation, sql`${select} LIMIT 0`, { purpose: 'check' });
  return of.map((expression, index) => [printExpression(expression), columns[index]?.type ?? '']);
}

function typeRows(warehouse: Warehouse, relation: Relation, expressions: Expression[]): Promise<Types> {
  const name = namer(namesIn(relation));
  const columns = expressions.map((expression) => ({ name: name('value'), value: expressionSql(expression) }));
  return typesOf(warehouse, relation, selectClauses({ columns, from: relationSql(relation) }), expressions);
}

function typeMeasures(warehouse: Warehouse, relation: Relation, measures: Decomposed[]): Promise<Types> {
  const name = namer(namesIn(relation));
  const parts = distinctParts(measures).map((part) => ({ name: name(part.hint), part }));
  const nameOf = (key: string): string | undefined => parts.find(({ part }) => part.key === key)?.name;
  const values = measures.map(({ value }) => value);
  const columns = values.map((value) => ({ name: name('value'), value: measureSql(value, nameOf) }));
  const from = sql`(${groupedSource(relation, [], parts, [])})`;
  return typesOf(warehouse, relation, selectClauses({ columns, from }), values);
}
