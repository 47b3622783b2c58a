import { guardOf, refuseBlocked, type Guard } from '@/lib/blocks/guard';
import { getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { chunk } from '@/lib/core/collections';
import { CodedError, isCodedError } from '@/lib/core/errors';
import { isRefusal } from '@/lib/engines/clickhouse/errors';
import type { Warehouse } from '@/lib/engines/warehouse';
import type { Expression } from '@/lib/sql/ast';
import { expressionSql } from '@/lib/sql/fragment';
import { literal, sql, type Sql } from '@/lib/sql/template';
import { measureSql } from './answer-sql';
import { relationBlocks } from './blocked-fields';
import { canonicalZone, UTC } from './calendar';
import { describeNode, nodeFactsOf } from './describe-node';
import { assertReadsNoLaterNode, keyMismatch } from './join-problems';
import { assertWellFormed, decomposer, distinctParts, fieldExpression, type Decomposed } from './measures';
import { fieldsOf, resolveDimension, resolveModel, typeLookup, type DatasetFacts, type FieldTypes } from './model';
import { namer, namesIn } from './names';
import { badRequest } from './problems';
import { namesRead } from './references';
import { nodesOf, resolveRelation, type NodeFacts, type Relation } from './relation';
import { blameQuery, readRelation } from './rows';
import type { Dataset, DatasetCheck, Field } from './schema';
import { groupedSource, relationSql, selectClauses } from './source-sql';

type Problem = DatasetCheck['problems'][number];

export type Inspection = DatasetCheck & ({ ok: true; facts: DatasetFacts } | { ok: false; isBlocked: boolean });

type ByField<T> = [field: string, value: T][];

const MAX_DESCRIBED = 5;

/** Gathers what is wrong with a draft, so that one mistake does not hide the others. */
class Problems {
  readonly found: Problem[] = [];
  isBlocked = false;

  /** The result in a list, which is empty if the work was refused. */
  async attempt<T>(place: Partial<Omit<Problem, 'message'>>, work: () => T | Promise<T>): Promise<T[]> {
    try {
      return [await work()];
    } catch (error) {
      if (!isRefusal(error) && !isCodedError(error, 'BAD_REQUEST', 'FORBIDDEN')) throw error;
      this.isBlocked ||= error.code === 'FORBIDDEN';
      this.found.push({ node: null, field: null, ...place, message: error.message });
      return [];
    }
  }

  /** Passes over the fields that already have a problem. */
  async each<T, R>(fields: ByField<T>, work: (field: string, value: T) => R | Promise<R>): Promise<ByField<R>> {
    const failed = new Set(this.found.map(({ field }) => field));
    const results = fields
      .filter(([field]) => !failed.has(field))
      .map(([field, value]) =>
        this.attempt({ field }, async (): Promise<[string, R]> => [field, await work(field, value)]),
      );
    return (await Promise.all(results)).flat();
  }

  /** One statement for all the fields; when that fails, one for each half, down to those that are at fault. */
  async type<T>(fields: ByField<T>, ask: (values: T[]) => Promise<string[]>): Promise<FieldTypes> {
    if (fields.length <= 1) return this.each(fields, async (_, value) => (await ask([value]))[0] ?? '');
    try {
      const types = await ask(fields.map(([, value]) => value));
      return fields.map(([field], index) => [field, types[index] ?? '']);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const halves = chunk(fields, Math.ceil(fields.length / 2));
      return (await Promise.all(halves.map((half) => this.type(half, ask)))).flat();
    }
  }
}

/** Asks the warehouse what a dataset's tables hold and what its expressions give. It reads no rows. */
export async function inspectDataset(dataset: Dataset, guard: Guard): Promise<Inspection> {
  const warehouse = await warehouseOf(await getConnection(dataset.connection));
  const problems = new Problems();
  const attempts = [dataset.source, ...dataset.joins].map((node, index) =>
    problems.attempt({ node: node.alias }, () =>
      describeNode(warehouse, guard, node, `${index === 0 ? 'Source' : 'Join'} "${node.alias}": `),
    ),
  );
  const described = (await Promise.all(attempts)).flat();
  await problems.attempt({}, () => assertZoneKnown(warehouse, canonicalZone(dataset.timezone)));
  const nodes = described.map(({ alias, columns }) => ({ alias, columns }));
  const failure = (fields: Field[] = []): Inspection => ({
    ok: false,
    isBlocked: problems.isBlocked,
    nodes,
    fields,
    problems: problems.found,
  });
  if (problems.found.length > 0) return failure();

  const nodeFacts = described.map(nodeFactsOf);
  const relation = await inspectJoins(warehouse, guard, dataset, nodeFacts, problems);
  if (!relation) return failure();

  const { dimensions, measures, ...types } = await inspectFields(warehouse, guard, dataset, relation, problems);
  const facts: DatasetFacts = { nodes: nodeFacts, ...types };
  const fields = fieldsOf(resolveModel('', { ...dataset, dimensions, measures }, facts));
  return problems.found.length > 0 ? failure(fields) : { ok: true, facts, nodes, fields, problems: [] };
}

export async function checkDataset(dataset: Dataset): Promise<DatasetCheck> {
  const { nodes, fields, problems } = await inspectDataset(dataset, await guardOf(dataset.connection));
  return { nodes, fields, problems };
}

/** Refuses a dataset that has a problem. */
export async function requireFacts(dataset: Dataset): Promise<DatasetFacts> {
  const inspection = await inspectDataset(dataset, await guardOf(dataset.connection));
  if (inspection.ok) return inspection.facts;
  const described = inspection.problems.map(({ field, message }) => (field ? `Field "${field}": ${message}` : message));
  throw new CodedError(
    inspection.isBlocked ? 'FORBIDDEN' : 'BAD_REQUEST',
    described.slice(0, MAX_DESCRIBED).join('\n'),
  );
}

/** Node knows some zones that ClickHouse does not. */
async function assertZoneKnown(warehouse: Warehouse, zone: string): Promise<void> {
  if (zone === UTC) return;
  await warehouse.rows(sql`SELECT toString(now(), ${literal(zone)})`, { purpose: 'check' }).catch(blameQuery);
}

/** Tries the joins together; when that fails, one more at a time, to tell which is at fault. */
async function inspectJoins(
  warehouse: Warehouse,
  guard: Guard,
  dataset: Dataset,
  facts: NodeFacts[],
  problems: Problems,
): Promise<Relation | undefined> {
  const upTo = async (count: number): Promise<Relation> => {
    assertReadsNoLaterNode(dataset, facts, count);
    const relation = resolveRelation({ ...dataset, joins: dataset.joins.slice(0, count) }, facts);
    for (const [alias, cause] of relationBlocks(guard, relation).nodes) refuseBlocked(cause, `Join "${alias}"`);
    try {
      await typesOf(warehouse, relation, sql`SELECT 1 FROM ${relationSql(relation)}`);
    } catch (error) {
      const join = relation.joins.at(-1);
      if (!join || !isRefusal(error)) throw error;
      const earlier = { source: relation.source, joins: relation.joins.slice(0, -1) };
      const types = (of: Relation, side: 0 | 1): Promise<string[]> =>
        typeRows(
          warehouse,
          of,
          join.on.map((pair) => pair[side]),
        ).catch(() => []);
      const mismatch = keyMismatch(join, await types(earlier, 0), await types({ source: join, joins: [] }, 1));
      throw badRequest(`Join "${join.alias}": ${mismatch ?? error.message}`);
    }
    return relation;
  };
  let [relation] = await new Problems().attempt({}, () => upTo(dataset.joins.length));
  if (relation) return relation;
  for (const [count, { alias }] of [dataset.source, ...dataset.joins].entries()) {
    [relation] = await problems.attempt({ node: alias }, () => upTo(count));
    if (!relation) break;
  }
  return relation;
}

type SoundFields = Pick<Dataset, 'dimensions' | 'measures'> & Pick<DatasetFacts, 'inputTypes' | 'measureTypes'>;

async function inspectFields(
  warehouse: Warehouse,
  guard: Guard,
  dataset: Dataset,
  relation: Relation,
  problems: Problems,
): Promise<SoundFields> {
  const dimensions = Object.entries(dataset.dimensions);
  const measures = Object.entries(dataset.measures);
  await problems.each(measures, (name, measure) => {
    if (Object.hasOwn(dataset.dimensions, name)) throw badRequest('A dimension has the same name. Rename one.');
    assertWellFormed(measure);
  });
  const texts = [...dimensions, ...measures].flatMap(([name, field]): ByField<string> =>
    field.sql ? [[name, field.sql]] : [],
  );
  const blocks = relationBlocks(guard, relation);
  const inputs = await problems.each(texts, (_, text) => {
    const expression = fieldExpression(text, nodesOf(relation));
    refuseBlocked(blocks.ofExpression(expression));
    return expression;
  });
  const inputTypes = await problems.type(inputs, (expressions) => typeRows(warehouse, relation, expressions));

  const inputType = typeLookup(inputTypes);
  await problems.each(dimensions, (name, dimension) => {
    if (inputType(name) === 'Nullable(Nothing)') {
      throw badRequest("A bare NULL has no type to filter by or store. Give it one: CAST(NULL, 'Nullable(String)').");
    }
    return resolveDimension(name, dimension, relation, inputType(name));
  });
  const decomposeAny = decomposer({ nodes: nodesOf(relation), measures: new Map(measures), inputType });
  const decompose = (name: string): Decomposed => {
    const measure = decomposeAny(name);
    refuseBlocked(blocks.ofMeasure(measure));
    return measure;
  };
  const aggregates = await problems.each(
    measures.filter(([, { formula }]) => formula === undefined),
    (name) => decompose(name),
  );
  const aggregateTypes = await problems.type(aggregates, (values) => typeMeasures(warehouse, relation, values));

  const failed = new Set(problems.found.map(({ field }) => field));
  const assertUsesSoundMeasures = (name: string, seen = new Set<string>()): void => {
    if (failed.has(name)) throw badRequest(`It uses "${name}", which has a problem. Fix that one.`);
    const formula = Object.hasOwn(dataset.measures, name) ? dataset.measures[name]?.formula : undefined;
    if (formula === undefined || seen.has(name)) return;
    seen.add(name);
    for (const parts of namesRead(formula)) assertUsesSoundMeasures(parts.join('.'), seen);
  };
  const formulas = await problems.each(
    measures.filter(([, { formula }]) => formula !== undefined),
    (name) => {
      assertUsesSoundMeasures(name);
      return decompose(name);
    },
  );
  const formulaTypes = await problems.type(formulas, (values) => typeMeasures(warehouse, relation, values));

  const isSound = ([name]: [string, unknown]): boolean => !problems.found.some(({ field }) => field === name);
  return {
    dimensions: Object.fromEntries(dimensions.filter(isSound)),
    measures: Object.fromEntries(measures.filter(isSound)),
    inputTypes,
    measureTypes: [...aggregateTypes, ...formulaTypes],
  };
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
