import { DRIFTED, partitionIdOfPack, WHOLE, type Ledger } from '@/lib/catalog/ledger';
import { fingerprintOf, liveTableOf, vouch, type VouchedPartition } from '@/lib/catalog/vouch';
import { vouchKeyed } from '@/lib/catalog/vouch-keyed';
import { readDefinitions } from '@/lib/engines/clickhouse/definitions';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import type { Warehouse } from '@/lib/engines/warehouse';
import { encodingsOf } from '@/lib/refresh/encodings';
import { sourcesOf, type ManagedView } from '@/lib/refresh/managed-views';
import { selectOf, SOURCE_PARTITION } from '@/lib/refresh/spec';
import type { KeyedSpec } from '@/lib/refresh/spec-schema';
import { selectSql } from '@/lib/sql/fragment';
import { parseSelect } from '@/lib/sql/parse';
import type { Query } from '@/lib/sql/ast';
import { tableId } from '@/lib/sql/table-ref';
import { display } from '@/lib/sql/template';
import { flowOf } from './flow';
import { describeOutputs, withMagnitudes } from './outputs';
import { maySendSettings, settingsDoubts } from './settings';
import type { Doubt, Feeder, Partitioning, Subject } from './subject';
import { assertInFullView, queryOf, readShapes, unreadableSelect } from './surroundings';
import type { Inputs, Obstacle } from './verification';
import { conditionDoubts } from './volatility';

export async function managedSubject(warehouse: Warehouse, view: ManagedView, ledger: Ledger): Promise<Subject> {
  const { id, spec, table } = view;
  const sources = [...(spec.alignedSource ? [spec.alignedSource] : []), ...spec.otherSources];
  const fingerprints = await readFingerprints(warehouse, [table, ...sourcesOf(spec)]);
  const withParts = sources.filter((source) => liveTableOf(fingerprints, source).kind === 'partitioned');
  const tables = await readShapes(warehouse, [table, ...withParts]);
  const target = tables.get(tableId(table));
  if (!target) throw new Error('The target was not described');
  // It was built as this user, so the policies of its sources are part of what it means.
  await assertInFullView(warehouse, [target], fingerprints);
  const definitions = spec.plainViews.length > 0 ? [...(await readDefinitions(warehouse))] : [];
  const passages = definitions.filter(([name]) => spec.plainViews.some((each) => tableId(each.table) === name));

  const queryFor = (ids: readonly string[]): Query => {
    const parsed = parseSelect(display(selectOf(spec, ids.length > 0 ? ids : undefined, encodingsOf(view))));
    if (!parsed.ok) throw unreadableSelect(id, parsed.error);
    return parsed.value;
  };
  const maySend = await maySendSettings(warehouse);
  const settings = maySend ? spec.settings : {};
  const query = queryFor([]);
  const flow = flowOf(query, { tables, plainViews: new Map(passages.map(([name, each]) => [name, queryOf(each)])) });
  const outputs = await describeOutputs(warehouse, selectSql(query), flow, settings);
  const feeder: Feeder = {
    ...flow,
    id,
    trigger: null,
    outputs: new Map(withMagnitudes(query, outputs).outputs.map((output) => [output.name, output])),
    select(inputs) {
      const ids = spec.alignedSource && inputs[tableId(spec.alignedSource)];
      return selectSql(withMagnitudes(queryFor(Array.isArray(ids) ? ids : [WHOLE]), outputs).query, { pretty: true });
    },
  };
  const asBuilt = withoutDamage(view, ledger, fingerprints);
  return {
    target,
    feeders: [feeder],
    sources,
    writes: 'whole',
    partitionColumn: spec.layout === 'packed' ? SOURCE_PARTITION : null,
    settings,
    doubts: [
      ...conditionDoubts(feeder),
      ...(await settingsDoubts(warehouse, id, maySend ? [] : Object.entries(spec.settings))),
      ...(spec.layout === 'keyed' ? ignoredDoubts(spec) : []),
    ],
    isStreamed: false,
    // The ledger's fingerprints already say what it was built from, whatever is being inserted.
    upstream: new Set(),
    rowwise: new Set(),
    fingerprints,
    partitioning:
      spec.layout === 'keyed'
        ? keyedPartitioning(view, spec, asBuilt, fingerprints)
        : packedPartitioning(view, asBuilt, fingerprints),
  };
}

/** The ledger, blind to what became of the view's own table: that is what is to be compared. */
function withoutDamage({ table }: ManagedView, ledger: Ledger, live: LiveFingerprints): Ledger {
  return ledger.map((pack) => ({
    ...pack,
    own: fingerprintOf(liveTableOf(live, table), partitionIdOfPack(pack)),
    inFlight: pack.inFlight && pack.runId !== DRIFTED,
  }));
}

function ignoredDoubts({ ignoredSources }: KeyedSpec): Doubt[] {
  return ignoredSources.map((table) => ({
    cause: 'behind',
    reason: `The view ignores changes in ${tableId(table)}, so its rows may come from an earlier state of that table.`,
  }));
}

function inputsFrom({ spec }: ManagedView, ids: string[]): Inputs {
  const others = Object.fromEntries(spec.otherSources.map((table) => [tableId(table), 'all' as const]));
  return spec.alignedSource ? { ...others, [tableId(spec.alignedSource)]: ids } : others;
}

function obstacleIn(members: readonly VouchedPartition[]): Obstacle | null {
  const stale = members.find(({ state }) => state !== 'fresh');
  if (!stale) return null;
  if (stale.state === 'expired') return { cause: 'expired', reason: 'It holds rows that have left its source.' };
  if (stale.state === 'unknown') return { cause: 'unsupported', reason: `${stale.reason}.` };
  return { cause: 'behind', reason: `${stale.reason}. Refresh the view, and verify again.` };
}

const isAligned = ({ spec }: ManagedView, table: string): boolean =>
  spec.alignedSource !== null && tableId(spec.alignedSource) === table;

/** A rollup's packs mean nothing to its users, so it is compared by source partition. */
function packedPartitioning(view: ManagedView, ledger: Ledger, live: LiveFingerprints): Partitioning {
  const { partitions } = vouch(view.table, view.spec, ledger, live, view.retentionDays);
  const byId = new Map(partitions.map((partition) => [partition.id, partition]));
  return {
    known: partitions.filter(({ state }) => state !== 'expired').map(({ id }) => id),
    isOpen: false,
    inputsOf: (id) => inputsFrom(view, [id]),
    targetsOf: (table, id) => (isAligned(view, table) ? [id] : null),
    holderOf: (id) => String(byId.get(id)?.pack),
    obstacleOf: (id) => obstacleIn([byId.get(id) ?? []].flat()),
    pending: {},
  };
}

function keyedPartitioning(view: ManagedView, spec: KeyedSpec, ledger: Ledger, live: LiveFingerprints): Partitioning {
  const { targets, unmapped } = vouchKeyed(view.table, spec, ledger, live);
  const membersOf = (id: string): VouchedPartition[] => targets.find((target) => target.id === id)?.members ?? [];
  const unbuilt = { cause: 'behind', reason: 'The view has not been built yet.' } as const;
  const isUnbuilt = !spec.alignedSource && unmapped.length > 0;
  return {
    known: isUnbuilt && targets.length === 0 ? [WHOLE] : targets.map(({ id }) => id),
    isOpen: false,
    inputsOf: (id) =>
      inputsFrom(
        view,
        membersOf(id).map((member) => member.id),
      ),
    targetsOf: (table, id) =>
      isAligned(view, table) && !unmapped.includes(id)
        ? targets.filter(({ members }) => members.some((member) => member.id === id)).map((target) => target.id)
        : null,
    holderOf: (id) => id,
    obstacleOf: (id) => obstacleIn(membersOf(id)) ?? (isUnbuilt ? unbuilt : null),
    pending: spec.alignedSource && unmapped.length > 0 ? { [tableId(spec.alignedSource)]: unmapped } : {},
  };
}
