import { setImmediate as yieldTurn } from 'node:timers/promises';
import { chunk } from '@/lib/core/collections';
import { DAY } from '@/lib/core/time';
import { readEmptyReplacements, readLeftovers, readViewDeduplication } from '@/lib/engines/clickhouse/mishaps';
import { isAsyncDialect } from '@/lib/engines/dialect-schema';
import type { Warehouse } from '@/lib/engines/warehouse';
import { LOG_OVERLAP_MS } from '@/lib/monitor/partitions/change';
import type { Evidence } from '@/lib/monitor/read-evidence';
import type { Survey } from '@/lib/monitor/survey';
import { tableId } from '@/lib/sql/table-ref';
import { CatalogReader } from './catalog-reader';
import { CheckCache } from './check-cache';
import { findingsOf, subjectOf, unreadableFinding } from './lint-view';
import type { History, Mishaps } from './live-facts';
import { RULES } from './registry';
import type { Finding } from './schema';

/** So that a first lint of many views does not keep requests waiting. */
const VIEWS_PER_TURN = 50;

export interface LintedView {
  id: string;
  /** What the findings' spans point into. */
  definition: string;
  findings: Finding[];
}

/** Lints one warehouse scan after scan, and redoes only what changed. It takes at most four queries. */
export class Linter {
  private readonly reader = new CatalogReader();
  private readonly checks: CheckCache;
  private readonly emptyReplacements = new Map<string, number>();
  private loggedUntil = 0;

  constructor(
    private readonly warehouse: Warehouse,
    private readonly rules = RULES,
  ) {
    this.checks = new CheckCache(rules);
  }

  /** The views of `databases`, or of all if it is empty. */
  async lint({ evidence, memory }: Survey, databases: readonly string[], history: History): Promise<LintedView[]> {
    const mishaps = await this.readMishaps(evidence);
    const { schema, watched } = await this.reader.read(evidence, databases);
    const views = new Map(evidence.views.map((view) => [view.id, view]));
    const linted: LintedView[] = [];
    for (const batch of chunk(watched, VIEWS_PER_TURN)) {
      for (const { id, text, parsed } of batch) {
        const [view, seen] = [views.get(id), memory.views.get(id)];
        const live = view && seen && { view, views, seen, evidence, mishaps, history };
        const findings = parsed.ok
          ? findingsOf(subjectOf(parsed.value, schema), this.rules, this.checks.of(parsed.value, schema), live)
          : [unreadableFinding(id, text, parsed.error)];
        linted.push({ id, definition: text, findings });
      }
      await yieldTurn();
    }
    return linted;
  }

  private async readMishaps({ snapshot, views }: Evidence): Promise<Mishaps> {
    const { warehouse, emptyReplacements } = this;
    if (isAsyncDialect(snapshot.dialect)) return { leftovers: new Map(), emptyReplacements, deduplicatesInViews: null };
    const from = Math.max(snapshot.now - DAY, this.loggedUntil - LOG_OVERLAP_MS);
    // Set first, so that a log too large to read in time fails one scan's lint and not every one's.
    this.loggedUntil = snapshot.now;
    const [leftovers, refusals, deduplicatesInViews] = await Promise.all([
      readLeftovers(warehouse, snapshot),
      views.length > 0 ? readEmptyReplacements(warehouse, from) : [],
      views.some(({ kind }) => kind === 'incremental') ? readViewDeduplication(warehouse) : null,
    ]);
    for (const { table, at } of refusals.toReversed()) emptyReplacements.set(tableId(table), at);
    for (const [id, at] of emptyReplacements) if (at < snapshot.now - DAY) emptyReplacements.delete(id);
    return { leftovers, emptyReplacements, deduplicatesInViews };
  }
}
