import { DAY, HOUR, MINUTE } from '@/lib/core/time';
import { counted, inWords } from '@/lib/core/words';
import type { Sighting } from './condition';

const SLOT_MS = 15 * MINUTE;
const SLOTS_AN_HOUR = HOUR / SLOT_MS;
const SLOTS_A_DAY = DAY / SLOT_MS;
const WEEK = 7 * SLOTS_A_DAY;
const KEPT = 5 * WEEK + SLOTS_A_DAY;
const LEAST_DAYS_WRITTEN = 4;
/** A load's time wanders, and summer time moves it. */
const LEEWAY = 2 * SLOTS_AN_HOUR;

/** A character for each quarter of an hour up to `lastSlot`, counted from the epoch: `1` if a write was seen in it. */
export interface Rhythm {
  lastSlot: number;
  slots: string;
}

/** From one slot with a write to the next. */
interface Pause {
  from: number;
  to: number;
}

/** The same rhythm if the write is no news. */
export function withWrite(rhythm: Rhythm | undefined, at: number): Rhythm {
  const lastSlot = Math.floor(at / SLOT_MS);
  if (!rhythm) return { lastSlot, slots: '1' };
  if (lastSlot <= rhythm.lastSlot) return rhythm;
  const slots = `${rhythm.slots}${'0'.repeat(Math.min(KEPT, lastSlot - rhythm.lastSlot - 1))}1`.slice(-KEPT);
  return { lastSlot, slots: slots.slice(slots.indexOf('1')) };
}

export interface Source {
  id: string;
  rhythm: Rhythm;
  lastWriteAt: number;
  /** How many views read it. */
  readers: number;
}

/** `wasSilentAt` is when its open alert began, which only a later write ends. */
export function silenceSighting(source: Source, now: number, wasSilentAt: number | null): Sighting {
  const { id, rhythm, lastWriteAt, readers } = source;
  const silence = (now - lastWriteAt) / SLOT_MS;
  const norm = silence > SLOTS_AN_HOUR ? normOf(rhythm, silence) : null;
  const isUnusual = norm !== null && silence > norm.allowed;
  // No alert begins within an hour of the last write that was known, so a later one is news.
  const isWritten = wasSilentAt === null || lastWriteAt > wasSilentAt - HOUR;
  if (!isUnusual && isWritten) return 'recovered';
  const usually = isUnusual
    ? ` Over ${counted(norm.days, 'day')}, its pauses at this time of the week lasted up to ${inWords((norm.usual * SLOT_MS) / 1000)}.`
    : '';
  return {
    kind: 'silent',
    subject: id,
    reason: `It has had no write for ${inWords((now - lastWriteAt) / 1000)}.${usually}`,
    nextStep: `Check the job that loads it. Meanwhile ${counted(readers, 'view')} of it can be fresh and still lack new data.`,
    holdMs: 0,
  };
}

/** In slots. Null with less than a week of writes, as a weekend off could not be told from an outage. */
function normOf({ lastSlot, slots }: Rhythm, silence: number): { usual: number; allowed: number; days: number } | null {
  const written = [...slots.matchAll(/1/g)].map(({ index }) => lastSlot - slots.length + 1 + index);
  const days = new Set(written.map((slot) => Math.floor(slot / SLOTS_A_DAY))).size;
  if (slots.length <= WEEK || days < LEAST_DAYS_WRITTEN) return null;
  const pauses = written
    .slice(1)
    .map((to, i) => ({ from: written[i] ?? to, to }))
    .filter((pause) => lengthOf(pause) > 1);

  // Pauses that come back, such as nights and weekends, excuse only a silence at their own time.
  const reach = Math.max(LEEWAY, silence / 4);
  const timely = pauses.filter(({ from, to }) => {
    const start = lastSlot - Math.ceil((lastSlot - to + 1) / WEEK) * WEEK;
    return start + reach >= from;
  });
  const long = pauses.filter((pause) => lengthOf(pause) > SLOTS_AN_HOUR / 2);
  const irregular = long.filter((pause) => !long.some((other) => recursAs(pause, other))).map(lengthOf);
  const [longest = 0, second = 0] = irregular.sort((a, b) => b - a);
  // Once a weekly pause has had time to recur, one that stands alone was an outage or a holiday.
  const anyTime = slots.length > 2 * WEEK + SLOTS_A_DAY && longest > 2 * second ? second : longest;
  const atThisTime = Math.max(1, ...timely.map(lengthOf));
  const usual = Math.max(atThisTime, anyTime);
  return {
    usual,
    allowed: Math.max(usual + SLOTS_AN_HOUR, 1.25 * atThisTime, 1.5 * anyTime),
    days: Math.round(slots.length / SLOTS_A_DAY),
  };
}

function lengthOf({ from, to }: Pause): number {
  return to - from;
}

/** The two are a day or a week apart, and mostly the same hours. */
function recursAs(pause: Pause, other: Pause): boolean {
  const [first, second] = pause.from < other.from ? [pause, other] : [other, pause];
  const least = 0.75 * Math.max(lengthOf(pause), lengthOf(other));
  const shared = (shift: number): number =>
    Math.min(first.to + shift, second.to) - Math.max(first.from + shift, second.from);
  return pause !== other && (shared(SLOTS_A_DAY) >= least || shared(WEEK) >= least);
}
