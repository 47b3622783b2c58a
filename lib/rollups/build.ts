import { domainOf } from '@/lib/datasets/domain';
import { badRequest, listed } from '@/lib/datasets/problems';
import { relationSql } from '@/lib/datasets/source-sql';
import { describeColumns, readTables } from '@/lib/engines/clickhouse/dataset-tables';
import { ENCODED, type EncodingTable } from '@/lib/engines/clickhouse/encoding-tables';
import type { Warehouse } from '@/lib/engines/warehouse';
import { encodingName, type SpecInput } from '@/lib/refresh/spec';
import { joinSql, literal, sql, tableName, type Sql } from '@/lib/sql/template';
import { buildFilters, buildSelect, type Draft, type Layout } from './layout';
import { encodingOf, heldParts, stateRows, textOf } from './state-rows';
import { inputOf } from './states';

/** The SELECT that fills a rollup's table, and the encoding tables that it joins. */
export async function buildOf(
  warehouse: Warehouse,
  draft: Draft,
  isAligned: boolean,
): Promise<Pick<SpecInput, 'select' | 'encodings'>> {
  const { query, layout } = draft;
  const scope = (partitions: Sql): Sql | 'whole' => (isAligned ? partitions : 'whole');
  const tables = layout.encodings.map((_, index) => encodingName(index));
  const parts = heldParts(layout, query.parts);
  const { lacksId } = stateRows(query.model.relation, layout, parts, tables);

  // Viewkeeper does not write to a user's table, so a value that is missing there cannot be stored.
  const guards = parts.flatMap((held) => {
    const named = layout.encodings[encodingOf(held) ?? -1];
    const message = `The source has a value that the encoding table ${named?.table} lacks. Append it, and refresh again`;
    return named ? [sql`NOT throwIf(countIf(${lacksId(held)}) > 0, ${literal(message)})`] : [];
  });
  const encodings = layout.encodings.map(async (named, index) => {
    const user = parts.find((held) => encodingOf(held) === index);
    if (!user) throw new Error('No part uses the encoding');
    const { counts } = inputOf({ ...user.part, where: null });
    const values = (partitions: Sql): Sql => sql`SELECT DISTINCT ${textOf(user.part)} AS ${ENCODED.value}
FROM ${relationSql(query.model.relation)}
WHERE ${joinSql([...buildFilters(draft, scope(partitions)), counts], ' AND ')}`;
    return named ? findEncodingTable(warehouse, named) : values;
  });
  return {
    select: (partitions) => {
      const select = buildSelect(draft, scope(partitions), tables);
      return guards.length === 0 ? select : sql`${select}\nHAVING ${joinSql(guards, ' AND ')}`;
    },
    encodings: await Promise.all(encodings),
  };
}

async function findEncodingTable(
  warehouse: Warehouse,
  { table: id, valueColumn, idColumn }: NonNullable<Layout['encodings'][number]>,
): Promise<EncodingTable> {
  const [found] = await readTables(warehouse, [id]);
  if (!found) {
    throw badRequest(
      `There is no encoding table "${id}" that user "${warehouse.username}" can see. Write database.name.`,
    );
  }
  const columns = await describeColumns(warehouse, tableName(found));
  const [, idType = ''] = [valueColumn, idColumn].map((wanted) => {
    const column = columns.find(({ name }) => name === wanted);
    if (column) return column.type;
    throw badRequest(`${id} has no column "${wanted}". It has ${listed(columns.map(({ name }) => name))}.`);
  });
  if (domainOf(idType).kind !== 'integer') {
    throw badRequest(`The ids of an encoding table are integers, and "${idColumn}" of ${id} is of type ${idType}.`);
  }
  return { table: { database: found.database, name: found.name }, valueColumn, idColumn };
}
