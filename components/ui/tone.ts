export type Tone = 'neutral' | 'good' | 'info' | 'warn' | 'bad' | 'violet';

export const TONE_TEXT: Record<Tone, string> = {
  neutral: 'text-muted',
  good: 'text-good',
  info: 'text-info',
  warn: 'text-warn',
  bad: 'text-bad',
  violet: 'text-violet',
};

export const TONE_SOFT: Record<Tone, string> = {
  neutral: 'bg-subtle',
  good: 'bg-good-soft',
  info: 'bg-info-soft',
  warn: 'bg-warn-soft',
  bad: 'bg-bad-soft',
  violet: 'bg-violet-soft',
};

/** For bars, cells and lines; too light for text. */
export function toneFill(tone: Tone): string {
  return `var(--${tone}-fill)`;
}
