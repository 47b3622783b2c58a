import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '@/lib/catalog/read-catalog';
import type { CatalogView } from '@/lib/catalog/view';
import { grantRemedy } from '@/lib/engines/clickhouse/logs/log-access';
import { readQueuedInserts } from '@/lib/engines/clickhouse/repair-tables';
import { readRunningWrites } from '@/lib/engines/clickhouse/running-writes';
import { oneNodeWarnings } from '@/lib/engines/cluster';
import type { Warehouse } from '@/lib/engines/warehouse';
import { tableId, type TableRef } from '@/lib/sql/table-ref';

const POLL_MS = 50;
const PAUSE_MS = 500;

/** The target, what its views read, and every table whose inserts reach one of those through other views. Pure. */
function tablesBehind(target: string, views: readonly CatalogView[]): Set<string> {
  const tables = new Set([target]);
  for (const table of tables) {
    for (const { sources } of views.filter((view) => view.kind === 'incremental' && view.target?.id === table)) {
      for (const source of sources.filter(({ role }) => role === 'trigger' || table === target)) {
        tables.add(source.table ? tableId(source.table) : source.id);
      }
    }
  }
  return tables;
}

/** Waits for a gap in the inserts that can reach one target, for a bounded time. */
export class Quiet {
  private readonly tables: Set<string>;
  private patienceMs = 0;
  private lookedAt = performance.now();

  constructor(
    private readonly warehouse: Warehouse,
    { views }: Catalog,
    target: TableRef,
    private readonly seconds: number,
  ) {
    this.tables = tablesBehind(tableId(target), views);
    this.renew();
  }

  renew(): void {
    this.patienceMs = this.seconds * 1000;
  }

  /** Null once no insert is running or queued. If the patience runs out first, a sentence that names one. */
  wait(): Promise<string | null> {
    return this.waitOut(async () => (await this.queued()) ?? this.running(Infinity));
  }

  /** The same for the inserts that began up to `time`, by the warehouse's clock. */
  waitForOlder(time: number): Promise<string | null> {
    return this.waitOut(() => this.running(time));
  }

  /** Lets a moment pass before another try. The time since the last wait counts too. False when the patience has run out. */
  async pause(ms = PAUSE_MS): Promise<boolean> {
    if (this.patienceMs <= 0) return false;
    await sleep(Math.min(ms, this.patienceMs));
    this.patienceMs -= performance.now() - this.lookedAt;
    return true;
  }

  /** Warnings about the inserts that this user cannot see, and the nodes that a repair leaves out. */
  async blindSpots(): Promise<string[]> {
    const { warehouse } = this;
    const seen = {
      processes: await readRunningWrites(warehouse),
      asynchronous_inserts: await readQueuedInserts(warehouse),
    };
    const unseen = Object.entries(seen)
      .filter(([, writes]) => writes === null)
      .map(
        ([table]) =>
          `This user cannot read system.${table}, so an insert is noticed only once it has written a part. ${grantRemedy(table, warehouse.username)}`,
      );
    return [...unseen, ...oneNodeWarnings(warehouse.cluster, 'Repair each other shard through a connection to it.')];
  }

  private async waitOut(look: () => Promise<string | null>): Promise<string | null> {
    for (;;) {
      this.lookedAt = performance.now();
      const found = await look();
      if (found === null || !(await this.pause(POLL_MS))) return found;
    }
  }

  private async queued(): Promise<string | null> {
    const table = (await readQueuedInserts(this.warehouse))?.map(tableId).find((id) => this.tables.has(id));
    return table === undefined ? null : `An asynchronous insert into ${table} is queued.`;
  }

  private async running(until: number): Promise<string | null> {
    const write = (await readRunningWrites(this.warehouse))?.find(
      ({ table, startedAt }) => startedAt <= until && (table === null || this.tables.has(tableId(table))),
    );
    if (!write) return null;
    return write.table
      ? `An insert into ${tableId(write.table)} is running.`
      : 'An insert is running whose rows may reach it.';
  }
}
