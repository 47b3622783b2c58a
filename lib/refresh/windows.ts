import { memoize } from '@/lib/core/memoize';
import { MINUTE } from '@/lib/core/time';
import { POLICY_DEFAULTS, WEEKDAYS, type RefreshPolicy, type WorkWindow } from './policy-schema';

type Hours = Pick<RefreshPolicy, 'windows' | 'timezone'>;

const DAY_MINUTES = 1440;
const WEEK_MINUTES = 7 * DAY_MINUTES;
/** Clocks are changed only at a quarter of an hour, so within one they run evenly. */
const QUARTER = 15 * MINUTE;

const clockOf = memoize('week-clocks', (timeZone) => {
  return new Intl.DateTimeFormat('en-US', {
    timeZone,
    weekday: 'short',
    hour: 'numeric',
    minute: 'numeric',
    hourCycle: 'h23',
  });
});

/** Minutes since Monday 00:00, as the zone's clocks show them. */
function minuteOfWeek(timeZone: string, at: number): number {
  const clock = clockOf(timeZone.toLowerCase());
  const shown = new Map(clock.formatToParts(at).map(({ type, value }) => [type, value.toLowerCase()]));
  const day = WEEKDAYS.findIndex((name) => name === shown.get('weekday'));
  return day * DAY_MINUTES + Number(shown.get('hour')) * 60 + Number(shown.get('minute'));
}

const minutesOf = (time: string): number => Number(time.slice(0, 2)) * 60 + Number(time.slice(3));

function lengthOf({ from, to }: WorkWindow): number {
  const minutes = minutesOf(to) - minutesOf(from);
  return minutes > 0 ? minutes : minutes + DAY_MINUTES;
}

/** 0 while a window is open. */
function minutesToOpening({ windows = [], timezone = POLICY_DEFAULTS.timezone }: Hours, at: number): number {
  if (windows.length === 0) return 0;
  const minute = minuteOfWeek(timezone, at);
  const waits = windows.flatMap((window) =>
    (window.days ?? WEEKDAYS).map((day) => {
      const opening = WEEKDAYS.indexOf(day) * DAY_MINUTES + minutesOf(window.from);
      const since = (minute - opening + WEEK_MINUTES) % WEEK_MINUTES;
      return since < lengthOf(window) ? 0 : WEEK_MINUTES - since;
    }),
  );
  return Math.min(...waits);
}

export const isOpen = (hours: Hours, at: number): boolean => minutesToOpening(hours, at) === 0;

/** The first moment from `at` on that is within a window. */
export function nextOpen(hours: Hours, at: number): number {
  for (let time = at; ;) {
    const minutes = minutesToOpening(hours, time);
    if (minutes === 0) return time;
    time = Math.min(time - (time % MINUTE) + minutes * MINUTE, time - (time % QUARTER) + QUARTER);
  }
}

export function shortestWindowMs({ windows = [] }: Hours): number {
  return Math.min(...windows.map(lengthOf)) * MINUTE;
}

/** The longest stretch of a week in which no window is open, changes of the clocks aside. */
export function longestClosedSeconds({ windows = [] }: Hours): number {
  const monday = Date.UTC(2024, 0, 1);
  const closings = windows.flatMap((window) =>
    (window.days ?? WEEKDAYS).map(
      (day) => WEEKDAYS.indexOf(day) * DAY_MINUTES + minutesOf(window.from) + lengthOf(window),
    ),
  );
  return 60 * Math.max(0, ...closings.map((minute) => minutesToOpening({ windows }, monday + minute * MINUTE)));
}
