import { randomUUID } from 'node:crypto';
import { comparePartition } from '@/lib/catalog/compare-fingerprints';
import type { PackContent } from '@/lib/catalog/ledger';
import { fingerprintOf, liveTableOf } from '@/lib/catalog/vouch';
import { sumBy } from '@/lib/core/collections';
import { CodedError } from '@/lib/core/errors';
import { rereadFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { swapPartition } from '@/lib/engines/clickhouse/managed-tables';
import { place, type Placement } from '@/lib/engines/clickhouse/placement';
import { assertSameNode, onReplicasOf, strayed } from '@/lib/engines/clickhouse/same-node';
import type { LiveFingerprints, LiveTable } from '@/lib/engines/fingerprint';
import { assertShardsAnswer } from '@/lib/engines/sharded-table';
import { queryIdPrefix, type CommandResult, type QueryOptions, type Warehouse } from '@/lib/engines/warehouse';
import type { TableRef } from '@/lib/sql/table-ref';
import type { Sql } from '@/lib/sql/template';
import { markInFlight, recordPacks } from './ledger-store';
import { sourcesOf, type ManagedView } from './managed-views';
import { queryTag, runOptions, stagingTable } from './own-table';
import { RunReport } from './run-report';
import type { StagingStatement } from './statements';

/** A partition of the view's table as it has been staged. */
export interface Staged {
  /** Its number in the ledger. */
  pack: number;
  /** Null if the ledger entry stands for no partition. */
  partitionId: string | null;
  rows: number;
  content: Omit<PackContent, 'own'>;
}

/** One run's way to the warehouse and to the ledger, for either layout. Nothing is sent once the run has been cancelled or taken over. */
export class Attempt {
  readonly staging: TableRef;
  readonly options: QueryOptions;
  readonly report: RunReport;
  private readonly used = { progress: 0, readRows: 0, writtenRows: 0, memoryBytes: 0 };

  constructor(
    readonly warehouse: Warehouse,
    readonly view: ManagedView,
    readonly runId: string,
    /** What the run was planned on. It reads and writes on the nodes that gave these. */
    private readonly planned: LiveFingerprints,
    private readonly placement: Placement,
    signal: AbortSignal,
  ) {
    this.staging = stagingTable(view, runId);
    this.report = new RunReport(runId);
    this.options = onReplicasOf(planned, sourcesOf(view.spec), runOptions(view, signal));
  }

  readonly send = (unplaced: Sql): Promise<CommandResult> => {
    const { warehouse, view, runId, options } = this;
    const statement = place(unplaced, this.placement);
    const querySuffix = queryTag(view.key, runId) + randomUUID().slice(0, 8);
    return this.report.statement(statement, queryIdPrefix(options.purpose) + querySuffix, () =>
      warehouse.command(statement, { ...options, querySuffix }),
    );
  };

  /** `all` has the steps of the whole run. */
  async fill(steps: readonly StagingStatement[], all: readonly StagingStatement[]): Promise<void> {
    const { used } = this;
    // One more than the statements weigh, so that progress stays below 1 until the last swap.
    const totalWeight = 1 + sumBy(all, ({ weight }) => weight);
    for (const { statement, weight } of steps) {
      const { queryId, readRows, writtenRows, memoryBytes } = await this.send(statement);
      used.progress += weight / totalWeight;
      used.readRows += readRows;
      used.writtenRows += writtenRows;
      used.memoryBytes = Math.max(used.memoryBytes, memoryBytes ?? 0);
      this.report.note({ ...used, queryId, memoryBytes: used.memoryBytes || null });
    }
  }

  async readLive(tables: readonly TableRef[]): Promise<LiveFingerprints> {
    const live = await rereadFingerprints(this.warehouse, tables, this.planned);
    assertSameNode(this.planned, live);
    assertShardsAnswer(live, tables);
    return live;
  }

  async readOwn(): Promise<LiveTable> {
    return liveTableOf(await this.readLive([this.view.table]), this.view.table);
  }

  swapPartitions(staged: readonly Staged[]): Promise<void> {
    return this.swap(staged, async () => {
      for (const { partitionId, rows } of staged) {
        if (partitionId !== null) await this.send(swapPartition(this.view.table, partitionId, this.staging, rows > 0));
      }
    });
  }

  /** The ledger says stale from before `move` until the rows are seen in place. */
  async swap(staged: readonly Staged[], move: () => Promise<void>): Promise<void> {
    const { view, runId } = this;
    await markInFlight(view.key, runId, new Map(staged.map(({ pack, content }) => [pack, content.partitionId])));
    await move();
    const table = await this.readOwn();
    const before = liveTableOf(this.planned, view.table);
    const recorded = staged.map(({ pack, partitionId, rows, content }): [number, PackContent] => {
      const own = partitionId === null ? null : fingerprintOf(table, partitionId);
      if ((own?.rows ?? 0) !== rows || (own && own.mutation > 0)) throw this.tamperedWith();
      // A replica that the swap has not reached yet may have as many rows.
      const old = partitionId === null ? null : fingerprintOf(before, partitionId);
      if (own && own.tableUuid === old?.tableUuid && own.maxBlock === old.maxBlock) throw strayed('node');
      return [pack, { ...content, own }];
    });
    await recordPacks(view.key, runId, new Map(recorded));
  }

  /** Rows that were copied from the view's table prove nothing if someone wrote to it meanwhile. */
  assertUnchanged(partitionId: string, before: LiveTable, now: LiveTable): void {
    const { result } = comparePartition(fingerprintOf(before, partitionId) ?? undefined, now, partitionId);
    if (result !== 'same') throw this.tamperedWith();
  }

  tamperedWith(): CodedError {
    const message = `Something other than Viewkeeper changed ${this.view.id} during its refresh. The next refresh rebuilds what it touched.`;
    return new CodedError('CONFLICT', message);
  }
}
