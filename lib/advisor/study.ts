import { setImmediate as breathe } from 'node:timers/promises';
import { guardOf } from '@/lib/blocks/guard';
import { groupBy, sumBy, unique } from '@/lib/core/collections';
import { digest } from '@/lib/core/digest';
import { CodedError, isCodedError } from '@/lib/core/errors';
import { blockedFields, fieldsNamed } from '@/lib/datasets/blocked-fields';
import type { Model } from '@/lib/datasets/model';
import { readChangeRates } from '@/lib/engines/clickhouse/logs/change-rates';
import type { Warehouse } from '@/lib/engines/warehouse';
import type { StoredView } from '@/lib/monitor/stored-view';
import type { RefreshPolicy } from '@/lib/refresh/schema';
import { meaningOf, type Draft, type Layout } from '@/lib/rollups/layout';
import type { SavedRollup } from '@/lib/rollups/schema';
import { readSources, type Sources } from '@/lib/rollups/sources';
import type { StoredRollup } from '@/lib/rollups/stored';
import { tableId } from '@/lib/sql/table-ref';
import type { Option } from './choose';
import { candidatesFor, groupingOf, holds, timeKeyOf, type Need } from './needs';
import { cheaperPolicy, guessRates, upkeepOf, WINDOWS_SECONDS, type Churn } from './refresh-cost';
import { savingsOf, shapesOf, type Shape } from './shapes';
import { draftOf, isHeavy, sizeTogether, type Sizes } from './sizing';
import type { Asked } from './workload';

const SETTLE_SECONDS = 60;
/** Building reads about as fast as a chart does. This stands in until a chart has read the source. */
const DEFAULT_MS_PER_ROW = 1e-4;

export interface Existing {
  saved: SavedRollup;
  /** Of the version that was saved last. */
  layout: StoredRollup['layout'];
  view: StoredView | undefined;
}

export interface Subject {
  warehouse: Warehouse;
  model: Model;
  asked: readonly Asked[];
  existing: readonly Existing[];
  /** Since when the sources' changes are counted. */
  from: number;
  msPerRow: number | null;
  msPerRefresh: number;
  dismissed: ReadonlySet<string>;
  signal: AbortSignal;
}

/** All that is known of one dataset's choices. */
export interface Study {
  model: Model;
  sourceRows: number;
  shapes: Shape[];
  /** For a new rollup. */
  refresh: RefreshPolicy;
  existing: Map<Option, SavedRollup>;
  candidates: Map<Option, Need>;
  notes: string[];
}

/** The same whatever the measures, so that a dismissed proposal does not come back with one more. */
export const proposalIdOf = (dataset: string, need: Need): string => digest([dataset, groupingOf(need)]);

function draftIfPossible(model: Model, need: Need): Draft | null {
  try {
    return draftOf(model, need);
  } catch (error) {
    if (isCodedError(error, 'BAD_REQUEST')) return null;
    throw error;
  }
}

/** One that somebody has narrowed or tuned is left as it is, and so is one that its dataset has moved away from. */
function isExtendable(model: Model, { saved, layout }: Existing): boolean {
  const isPlain = saved.filters.length === 0 && saved.retentionDays === undefined && !saved.distinct;
  const draft = isPlain && saved.routed ? draftIfPossible(model, saved) : null;
  return draft !== null && meaningOf({ ...draft.layout, nodes: layout.nodes }) === meaningOf(layout);
}

export async function studyDataset(subject: Subject): Promise<Study | null> {
  const { warehouse, model, existing, signal } = subject;
  const blocked = blockedFields(await guardOf(model.connection), model);
  const isAllowed = (need: Need): boolean => !fieldsNamed({ ...need, filters: [] }).some((name) => blocked.has(name));
  const layouts = existing.map(({ layout }) => layout);
  const shapes = shapesOf(model, subject.asked, layouts).filter(({ need }) => isAllowed(need));
  const extendable = existing.filter((each) => isExtendable(model, each) && isAllowed(each.saved));
  const own = extendable.map(({ saved: { time, dimensions, measures } }): Need => ({ time, dimensions, measures }));
  const weighed = shapes.map(({ need, sourceMsPerDay }) => ({ need, weight: sourceMsPerDay }));
  const drafts = candidatesFor(own, weighed, (measure) => isHeavy(model, measure)).flatMap((need) => {
    const draft = draftIfPossible(model, need);
    return draft ? { need, draft } : [];
  });
  const [first] = drafts;
  if (!first) return null;

  const sources = await readSources(warehouse, first.draft.query);
  if (sources.blind !== null && model.maxStalenessSeconds === 0) {
    throw new CodedError('BAD_REQUEST', `A rollup of it could never be shown to be fresh: ${sources.blind}`);
  }
  const notes: string[] = [];
  const sizes = new Map<string, Sizes>();
  for (const [key, needs] of groupBy([...own, ...drafts.map(({ need }) => need)], timeKeyOf)) {
    signal.throwIfAborted();
    sizes.set(key, await sizeTogether({ warehouse, model, sources, signal }, needs));
  }
  const sourceRows = Math.max(...[...sizes.values()].map((each) => each.sourceRows));
  const sizeOf = (need: Need): { rows: number; bytes: number } =>
    sizes.get(timeKeyOf(need))?.of(need) ?? { rows: 0, bytes: 0 };

  // Whether a rollup will be built without some join is not known yet, so every table counts.
  const tables = [...(sources.aligned ? [sources.aligned.table] : []), ...sources.others].map(tableId);
  const churn = await readChurn(subject, sources, tables, sourceRows, notes);
  const refresh = cheaperPolicy(
    sumBy(shapes, ({ sourceMsPerDay }) => sourceMsPerDay),
    tables,
    churn,
  );
  const policies = [refresh, ...existing.map(({ saved }) => saved.refresh)];
  const refreshMs = Object.fromEntries(policies.map((each) => [digest(each), upkeepOf(each, tables, churn).msPerDay]));
  // One figure for all, so that no rollup is proposed only for being fresher than another.
  const { staleShare } = upkeepOf(refresh, tables, churn);
  const savings = (layout: Layout, rows: number, among: readonly Shape[]): Option['savings'] =>
    savingsOf(layout, among, rows / Math.max(1, sourceRows) + staleShare);
  const idOf = (need: Need): string => digest([model.name, need]);

  const present = existing.map((each): [Option, SavedRollup] => {
    const { saved, layout, view } = each;
    const size = extendable.includes(each)
      ? sizeOf(saved)
      : { rows: view?.status.rows ?? 0, bytes: view?.status.bytes ?? 0 };
    const option = { id: saved.id, ...size, policy: digest(saved.refresh), refreshMs, holds: new Set<string>() };
    return [{ ...option, savings: savings(layout, size.rows, saved.routed ? shapes : []) }, saved];
  });
  // Nothing would keep up the extension of a rollup that is refreshed by hand.
  const replaceable = extendable.filter(({ saved }) => saved.refresh.mode !== 'manual' || staleShare === 0);
  const replaced = [
    ...replaceable.map(({ saved }) => ({ id: saved.id, need: saved })),
    ...drafts.map(({ need }) => ({ id: idOf(need), need })),
  ];
  const candidates = new Map<Option, Need>();
  for (const { need, draft } of drafts) {
    await breathe();
    if (subject.dismissed.has(proposalIdOf(model.name, need))) continue;
    const size = sizeOf(need);
    // The matcher has the last word. This only spares it the shapes that lack a field.
    const near = shapes.filter((shape) => holds(need, { ...shape.need, time: undefined }));
    const held = new Set(replaced.filter((other) => holds(need, other.need)).map(({ id }) => id));
    const option = { id: idOf(need), ...size, policy: digest(refresh), refreshMs, holds: held };
    candidates.set({ ...option, savings: savings(draft.layout, size.rows, near) }, need);
  }
  return { model, sourceRows, shapes, refresh, existing: new Map(present), candidates, notes };
}

async function readChurn(
  { warehouse, from, msPerRow, msPerRefresh }: Subject,
  { aligned }: Sources,
  tables: readonly string[],
  sourceRows: number,
  notes: string[],
): Promise<Churn> {
  const request = { tables: unique(tables), from, windowsSeconds: WINDOWS_SECONDS, settleSeconds: SETTLE_SECONDS };
  const rates = await readChangeRates(warehouse, request);
  if (!rates.ok) notes.push(`${rates.notice.message} ${rates.notice.remedy}`);
  const rows = new Map([...(aligned?.partitions.values() ?? [])].map(({ id, fingerprint }) => [id, fingerprint.rows]));
  return {
    rates: rates.ok ? rates.value : aligned ? guessRates(aligned) : [],
    sourceRows,
    aligned: aligned && { table: tableId(aligned.table), rows },
    msPerRow: msPerRow ?? DEFAULT_MS_PER_ROW,
    msPerRefresh,
  };
}
