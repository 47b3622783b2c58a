import { printType } from '@/lib/sql/print';
import { isNullable, typeFamily } from '@/lib/sql/types';
import { nullCause } from '../flow/nulls';
import { declaredOutputs, targetName } from '../flow/stored';
import { excerpt } from '../flow/wording';
import type { Remark, Rule } from '../rule';

const TAKES_NULL = /^(Variant|Dynamic|JSON|Object|Nothing)$/i;

export const nullIntoNonNullableRule: Rule = {
  code: 'null-into-non-nullable',
  check(subject) {
    const outcome =
      subject.view.kind === 'incremental'
        ? "fails the application's INSERT, although the source may keep the rows, so that a retry stores them twice"
        : 'fails the refresh';
    return declaredOutputs(subject).flatMap(({ flow, name, value, span, type }): Remark | [] => {
      if (type === null || isNullable(type) || TAKES_NULL.test(type.name)) return [];
      const cause = ['array', 'map', 'tuple', 'aggregate'].includes(typeFamily(type)) ? null : nullCause(flow, value);
      if (cause === null) return [];
      const isOwn = cause.kind === 'null' || (cause.kind === 'identifier' && cause.parts.at(-1) === name);
      const through = cause.kind === 'identifier' ? `"${cause.parts.at(-1)}"` : excerpt(subject, cause.span);
      return {
        severity: value.kind === 'null' ? 'error' : 'warning',
        message: `"${name}" can be NULL${isOwn ? '' : `, because ${through} can`}, but in ${targetName(subject)} it is ${printType(type)}. The first NULL ${outcome}.`,
        fix: `Give it a value with ifNull(..., default), leave such rows out with IS NOT NULL, or make the column Nullable. A DEFAULT on the column does not help.`,
        span,
        about: name,
      };
    });
  },
};
