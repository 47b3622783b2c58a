import { warehouseOf } from '@/lib/connections/pool';
import { isCodedError } from '@/lib/core/errors';
import type { Warehouse } from '@/lib/engines/warehouse';
import { expressionSql } from '@/lib/sql/fragment';
import { display, identifier, joinSql, literal, sql, type Sql } from '@/lib/sql/template';
import { columnsOf } from '@/lib/sql/walk';
import { domainOf, isNumeric, isTime } from './domain';
import { requireFacts } from './inspect';
import { findDuplicateKeys } from './join-keys';
import { fieldExpression } from './measures';
import { resolveModel, typeLookup, type DatasetFacts, type Model } from './model';
import { namer, namesIn } from './names';
import { nodesOf, type DatasetNode, type JoinedNode, type Relation } from './relation';
import { readRelation, type ReadOptions } from './rows';
import type { Dataset, DatasetPreview, JoinReport } from './schema';
import { relationSql, selectClauses } from './source-sql';
import { inZone } from './time-sql';
import { readSelect } from './user-sql';

const SHOWN_ROWS = 20;
const SHOWN_CHARACTERS = 200;
const MATCHED_ROWS = 10_000;
const TIMEOUT_SECONDS = 15;

type Unknown = { state: 'unknown'; reason: string };

/** Sample rows of a draft, and what each join does to them. Nothing of it is stored. */
export async function previewDataset(dataset: Dataset, signal?: AbortSignal): Promise<DatasetPreview> {
  const facts = await requireFacts(dataset);
  const model = resolveModel('', dataset, facts);
  const { relation } = model;
  const warehouse = await warehouseOf({ id: dataset.connection });
  const deadline = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  const options: ReadOptions = {
    purpose: 'preview',
    signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    timeoutSeconds: TIMEOUT_SECONDS,
  };

  /** One part that is too costly, or that fails on the data, leaves the others standing. */
  const orUnknown = <T>(part: Promise<T>): Promise<T | Unknown> =>
    part.catch((error: unknown): Unknown => {
      if (signal?.aborted) throw error;
      if (isCodedError(error, 'WAREHOUSE_ERROR', 'WAREHOUSE_DENIED'))
        return { state: 'unknown', reason: error.message };
      if (!isCodedError(error, 'CANCELLED', 'TOO_LARGE')) throw error;
      const reason = `It needs more than the ${TIMEOUT_SECONDS} seconds or the memory that a preview may take. Narrow the large tables with a SELECT.`;
      return { state: 'unknown', reason };
    });

  const report = async (join: JoinedNode): Promise<JoinReport> => {
    const [key, matches] = await Promise.all([
      orUnknown(readKey(warehouse, relation, join, options)),
      orUnknown(readMatches(warehouse, relation, join, options)),
    ]);
    return { alias: join.alias, type: join.type, key, matches };
  };
  const [sample, joins] = await Promise.all([
    orUnknown(readSample(warehouse, dataset, facts, model, options)),
    Promise.all(relation.joins.map(report)),
  ]);
  return { sample, joins };
}

async function readKey(
  warehouse: Warehouse,
  relation: Relation,
  join: JoinedNode,
  options: ReadOptions,
): Promise<JoinReport['key']> {
  const duplicates = await findDuplicateKeys(warehouse, relation, join, options);
  if (duplicates.length === 0) return { state: 'unique' };
  return { state: 'repeated', examples: duplicates.map(({ key, rows }) => ({ values: key, rows })) };
}

/** The dimensions, then each expression that a measure aggregates. */
async function readSample(
  warehouse: Warehouse,
  dataset: Dataset,
  facts: DatasetFacts,
  { relation, dimensions, zone }: Model,
  options: ReadOptions,
): Promise<DatasetPreview['sample']> {
  const inputType = typeLookup(facts.inputTypes);
  const inputs = new Map(
    Object.entries(dataset.measures).flatMap(([name, { sql: text }]) => (text ? [[text, inputType(name)]] : [])),
  );
  const shown = [
    ...[...dimensions].map(([name, { expression, domain }]) => ({ name, expression, domain })),
    ...[...inputs].map(([name, type]) => ({
      name,
      expression: fieldExpression(name, nodesOf(relation)),
      domain: domainOf(type),
    })),
  ];
  if (shown.length === 0) return { state: 'sampled', columns: [], rows: [] };

  const name = namer(namesIn(relation));
  const columns = shown.map(({ expression, domain }) => {
    const value = expressionSql(expression);
    const text = sql`toString(${isTime(domain) ? inZone({ value, domain }, zone) : value})`;
    return { name: name('value'), value: sql`substringUTF8(${text}, 1, ${literal(SHOWN_CHARACTERS)})` };
  });
  const statement = sql`${selectClauses({ columns, from: relationSql(relation) })} LIMIT ${literal(SHOWN_ROWS)}`;
  const { rows } = await readRelation<Record<string, string | null>>(warehouse, relation, statement, options);
  return {
    state: 'sampled',
    columns: shown.map((column) => ({ name: column.name, numeric: isNumeric(column.domain) })),
    rows: rows.map((row) => columns.map((column) => row[column.name] ?? null)),
  };
}

async function readMatches(
  warehouse: Warehouse,
  relation: Relation,
  join: JoinedNode,
  options: ReadOptions,
): Promise<JoinReport['matches']> {
  const statement = matchesSql(relation, join);
  const result = await readRelation<Record<string, number>>(warehouse, relation, statement, options);
  const [rows = 0, unmatched = 0, multiplied = 0, pairs = 0] = result.columns.map(({ name }) => result.rows[0]?.[name]);
  return { state: 'sampled', rows, unmatched, multiplied, joinedRows: pairs + (join.type === 'left' ? unmatched : 0) };
}

/** Only the joins that lead to this one take part, so that another's faults are not counted as its own. */
function matchesSql(relation: Relation, join: JoinedNode): Sql {
  const name = namer(namesIn(relation));
  const [partners, count] = [identifier(name('partners')), name('partner_rows')];
  const keys = join.on.map(([left, right]) => ({ name: name('key'), value: expressionSql(right), left }));
  const grouped = selectClauses({
    columns: [...keys, { name: count, value: sql`count()` }],
    from: relationSql({ source: join, joins: [] }),
    groupBy: keys,
  });
  const on = keys.map((key) => sql`${expressionSql(key.left)} = ${partners}.${identifier(key.name)}`);
  const reaching = relationSql({ source: firstRows(relation.source), joins: joinsLeadingTo(relation, join) });
  const found = sql`ifNull(${partners}.${identifier(count)}, 0)`;
  const figures = [sql`count()`, sql`countIf(${found} = 0)`, sql`countIf(${found} > 1)`, sql`sum(${found})`];
  return selectClauses({
    columns: figures.map((figure) => ({ name: name('figure'), value: sql`toFloat64(${figure})` })),
    from: sql`${reaching} LEFT JOIN (${grouped}) AS ${partners} ON ${joinSql(on, ' AND ')}`,
  });
}

function joinsLeadingTo({ joins }: Relation, last: JoinedNode): JoinedNode[] {
  const needed = new Set([last.alias]);
  for (const { alias, on } of joins.toReversed()) {
    if (!needed.has(alias)) continue;
    for (const { parts } of on.flatMap(([left]) => columnsOf(left))) needed.add(parts[0] ?? '');
  }
  return joins.filter((join) => join !== last && needed.has(join.alias));
}

function firstRows(source: DatasetNode): DatasetNode {
  // An asterisk would leave out the ALIAS and MATERIALIZED columns.
  const columns = joinSql([...source.columns].map(identifier));
  const select = sql`SELECT ${columns} FROM ${relationSql({ source, joins: [] })} LIMIT ${literal(MATCHED_ROWS)}`;
  return { ...source, body: { kind: 'sql', query: readSelect(display(select)) } };
}
