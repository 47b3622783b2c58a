import { isNullable } from '@/lib/sql/types';
import { targetName } from '../flow/stored';
import { nameMismatchOf } from '../flow/target-names';
import { flowsOf } from '../flow/trace';
import { quotedNames } from '../flow/wording';
import type { Rule } from '../rule';

export const targetColumnNotFilledRule: Rule = {
  code: 'target-column-not-filled',
  check(subject) {
    const { dropped, unfilled } = nameMismatchOf(subject);
    const lost = dropped.filter(({ reused }) => !reused);
    const outputs = flowsOf(subject)[0]?.outputs ?? [];
    const [first, last] = [outputs[0], outputs.at(-1)];
    const span = first && last && { start: first.span.start, end: last.span.end };
    return unfilled.map(({ name, type }) => {
      // NULL says that there is no value, where a zero passes for one.
      const isNull = type !== null && isNullable(type);
      return {
        severity: isNull && lost.length === 0 ? 'info' : 'warning',
        message: `The SELECT has no column "${name}", so every row that the view writes to ${targetName(subject)} has ${isNull ? 'NULL' : 'zero or an empty value'} there.`,
        fix:
          lost.length > 0
            ? `If it is meant to hold ${quotedNames(lost.slice(0, 1))}, write AS "${name}" there.`
            : `Select a value AS "${name}". If it is meant to stay empty, give the column a DEFAULT.`,
        span,
        about: name,
      };
    });
  },
};
