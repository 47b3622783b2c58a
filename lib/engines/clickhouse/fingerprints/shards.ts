import { groupBy, unique } from '@/lib/core/collections';
import { digest } from '@/lib/core/digest';
import { isCodedError } from '@/lib/core/errors';
import { distinctTables, tableId, type TableRef } from '@/lib/sql/table-ref';
import type { Copy, LiveFingerprints, LiveTable, PartitionedTable, UnreadableTable } from '../../fingerprint';
import { joinShards, routeOf } from '../../sharded-table';
import type { Notice } from '../../snapshot';
import type { Warehouse } from '../../warehouse';
import { distributedTarget, type DistributedTarget } from '../distributed-target';
import { serverCodeOf } from '../errors';
import { assembleFingerprints, listingOf, type Listing } from './rows';
import { shardsStatement, type FingerprintRow, type GuardedTable, type ShardRow } from './statement';
import { ONE_REPLICA } from '../same-node';
import { layoutOf, traitsOf } from '../table-traits';

const TIMEOUT_SECONDS = 20;
/** Distributed tables can be defined in a cycle. */
const MAX_DEPTH = 3;
/** UNKNOWN_FUNCTION, UNKNOWN_IDENTIFIER, SYNTAX_ERROR and CLUSTER_DOESNT_EXIST, which waiting does not mend. */
const LASTING_FAILURES = [46, 47, 62, 701];

/** A Distributed table, and how far it has been followed. */
interface Pursuit {
  table: TableRef;
  listing: Listing;
  /** Its own first, then those of the Distributed tables that it reads through. */
  targets: DistributedTarget[];
}

/** What one replica of a shard said. */
interface Answer {
  shard: string;
  node: string;
  rows: FingerprintRow[];
  named: (table: TableRef) => TableRef;
}

/** Resolves the Distributed tables of a read to their shards, in one statement for each cluster and level. */
export async function withShards(
  warehouse: Warehouse,
  live: LiveFingerprints,
  rows: readonly FingerprintRow[],
  denied: readonly GuardedTable[],
): Promise<LiveFingerprints> {
  if (denied.includes('parts')) return live;
  const listed = rows.filter((row) => row.kind === 'table' && row.texts[1] === 'Distributed');
  const pursuits = listed.flatMap(({ db: database, tbl: name }): Pursuit[] => {
    const table = { database, name };
    const listing = live.tables.has(tableId(table)) ? listingOf(table, rows, denied) : null;
    const target = listing && distributedTarget(listing.createStatement);
    return listing && target ? [{ table, listing, targets: [target] }] : [];
  });
  if (pursuits.length === 0) return live;
  const reading = new ShardReading(warehouse, live, denied, pursuits);
  await reading.follow(pursuits);
  const notices = [...live.notices, ...reading.notices];
  return { readAt: live.readAt, node: live.node, tables: reading.tables, copies: reading.copies, notices };
}

const clustersOf = ({ targets }: Pursuit): string[] => targets.map(({ cluster }) => cluster);
const localOf = ({ table, targets }: Pursuit): TableRef => targets.at(-1)?.local ?? table;

class ShardReading {
  readonly tables: Map<string, LiveTable>;
  readonly copies: Copy[] = [];
  readonly notices: Notice[] = [];
  /** The other tables of the read, which a shard may have copies of. */
  private readonly plain: TableRef[];

  constructor(
    private readonly warehouse: Warehouse,
    private readonly live: LiveFingerprints,
    private readonly denied: readonly GuardedTable[],
    pursuits: readonly Pursuit[],
  ) {
    this.tables = new Map(live.tables);
    const distributed = new Set(pursuits.map(({ table }) => tableId(table)));
    this.plain = [...live.tables].flatMap(([id, { table }]) => (distributed.has(id) ? [] : table));
  }

  async follow(pursuits: readonly Pursuit[]): Promise<void> {
    const groups = groupBy(pursuits, (pursuit) => routeOf(clustersOf(pursuit)));
    const deeper = await Promise.all([...groups.values()].map((group) => this.read(group)));
    if (deeper.flat().length > 0) await this.follow(deeper.flat());
  }

  /** For pursuits of one route. Gives those that lead to another Distributed table. */
  private async read(group: Pursuit[]): Promise<Pursuit[]> {
    const [first] = group;
    if (!first) return [];
    const asked = distinctTables([...group.map(localOf), ...this.plain]);
    const answers = await this.ask(group, clustersOf(first), asked);
    if (!answers) return [];
    const seen = answers.map((answer) => ({ answer, tables: tablesOn(answer, asked, this.denied) }));
    for (const { answer, tables } of seen) {
      for (const table of this.plain.flatMap((ref) => tables.get(tableId(ref)) ?? [])) {
        this.copies.push({ route: routeOf(clustersOf(first)), shard: answer.shard, table });
      }
    }
    return group.flatMap((pursuit) => {
      const locals = seen.map(({ answer, tables }): Local => {
        const ref = answer.named(localOf(pursuit));
        const text = listingOf(ref, answer.rows, this.denied)?.createStatement ?? '';
        return { ...answer, text, table: tables.get(tableId(ref)) };
      });
      const onward = locals.map(({ text }) => distributedTarget(text));
      const [next] = onward;
      if (next && unique(onward.map((target) => digest(target))).length === 1 && pursuit.targets.length < MAX_DEPTH) {
        return [{ ...pursuit, targets: [...pursuit.targets, next] }];
      }
      this.tables.set(tableId(pursuit.table), distributedTable(pursuit, locals, this.live.readAt));
      return [];
    });
  }

  private async ask(group: readonly Pursuit[], clusters: string[], tables: TableRef[]): Promise<Answer[] | null> {
    const giveUp = (problem: string, isCutOff: boolean): null => {
      for (const pursuit of group) this.tables.set(tableId(pursuit.table), { ...opaque(pursuit, problem), isCutOff });
      return null;
    };
    const place = `cluster "${clusters.join('" and "')}"`;
    try {
      const options = { purpose: 'fingerprint', settings: ONE_REPLICA, timeoutSeconds: TIMEOUT_SECONDS } as const;
      const rows = await this.warehouse.rows<ShardRow>(shardsStatement(clusters, tables, this.denied), options);
      return answersIn(rows) ?? giveUp(`a shard of ${place} does not answer`, true);
    } catch (error) {
      if (!isCodedError(error)) throw error;
      const cause = error.message.replace(/\s+/g, ' ').replace(/\.$/, '').slice(0, 300);
      if (isCodedError(error, 'WAREHOUSE_DENIED', 'WAREHOUSE_READONLY')) {
        const message = `The shards of ${place} cannot be asked for their parts, so no change behind its Distributed tables can be seen.`;
        this.notices.push({ code: 'shards-denied', message, remedy: error.message });
      } else if (!LASTING_FAILURES.includes(serverCodeOf(error) ?? 0)) {
        return giveUp(`a shard of ${place} does not answer (${cause})`, true);
      }
      return giveUp(`the shards of ${place} cannot be asked (${cause})`, false);
    }
  }
}

/** Null unless every shard has answered, which a profile can let a statement succeed without. */
function answersIn(rows: readonly ShardRow[]): Answer[] | null {
  const nameOf = (places: ShardRow['places']): string => places.map(([number]) => number).join('.');
  const byShard = groupBy(rows, ({ places }) => nameOf(places));
  const servers = rows.filter((row) => row.kind === 'server');
  const isComplete = servers.every(({ places }) =>
    places.every(([, count], level) => {
      const siblings = servers.filter((row) => nameOf(row.places.slice(0, level)) === nameOf(places.slice(0, level)));
      return unique(siblings.map((row) => row.places[level]?.[0])).length === count;
    }),
  );
  if (servers.length === 0 || !isComplete) return null;
  return servers
    .map(({ places, texts: [, node, connectedTo = ''] }) => ({
      shard: nameOf(places),
      node,
      rows: byShard.get(nameOf(places)) ?? [],
      named: ({ database, name }: TableRef) => ({ database: database || connectedTo, name }),
    }))
    .sort((a, b) => a.shard.localeCompare(b.shard));
}

function tablesOn(answer: Answer, asked: TableRef[], denied: readonly GuardedTable[]): ReadonlyMap<string, LiveTable> {
  return assembleFingerprints(asked.map(answer.named), answer.rows, denied).tables;
}

interface Local extends Answer {
  /** Its CREATE statement. */
  text: string;
  table: LiveTable | undefined;
}

function opaque({ table, listing }: Pursuit, problem: string): UnreadableTable {
  const reason = `${tableId(table)} is a Distributed table, and ${problem}`;
  return { kind: 'opaque', table, reason, statement: digest(listing.createStatement) };
}

function distributedTable(pursuit: Pursuit, locals: readonly Local[], readAt: number): LiveTable {
  const { table, listing, targets } = pursuit;
  const shards = new Map<string, PartitionedTable>();
  for (const { shard, table: local } of locals) {
    if (local?.kind !== 'partitioned') return opaque(pursuit, `on shard ${shard}, ${local?.reason}`);
    shards.set(shard, local);
  }
  const layouts = locals.map(({ text }) => layoutOf(text));
  const [layout] = layouts;
  if (!layout || layouts.some((other) => digest(other?.keys) !== digest(layout.keys))) {
    return opaque(pursuit, 'its local tables differ in their engines or keys');
  }
  const shifting = layouts.find((each) => each?.shiftingAlias)?.shiftingAlias;
  const blindSpot = targets.some(({ skipsShards }) => skipsShards)
    ? 'it sets skip_unavailable_shards, so a read of it can leave out a shard'
    : shifting
      ? `the ALIAS column "${shifting}" of its local tables can change while they do not`
      : listing.shiftingPolicy;
  const { definition, compatibleDefinitions } = traitsOf(listing.createStatement, '');
  // With one shard more or less, the numbers may name other servers.
  const placed = (own: string): string => digest([own, [...shards.keys()]]);
  const { engine, ...keys } = layout.keys;
  const front = {
    kind: 'partitioned',
    table,
    uuid: digest([listing.uuid, layout.keys]),
    engine,
    readAt,
    definition: placed(definition),
    compatibleDefinitions: new Set([...compatibleDefinitions].map(placed)),
    blindSpot: blindSpot && `Changes in ${tableId(table)} cannot all be seen: ${blindSpot}`,
    distribution: {
      ...keys,
      clusters: clustersOf(pursuit),
      locals: distinctTables([...shards.values()].map((local) => local.table)),
      nodes: locals.map(({ node }) => node),
    },
  } as const;
  return joinShards(front, listing.policies, shards);
}
