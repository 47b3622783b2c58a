import { CodedError, isCodedError } from '@/lib/core/errors';
import { withoutUnusableValue } from '@/lib/core/unusable-value';
import { SQL_FIELDS } from '@/lib/manifests/secrets';
import { maskSecrets } from '@/lib/sql/mask';

/** These hold a chart's data, which is never altered. */
const DATA_FIELDS = ['rows', 'values'];

/** An answer without the raw values that ClickHouse's errors quote, in whichever field, or the keys in an engineer's SQL. */
export function answerWithoutValues<T>(answer: T, field = ''): T {
  if (typeof answer === 'string') {
    return withoutUnusableValue(SQL_FIELDS.includes(field) ? maskSecrets(answer) : answer) as T;
  }
  if (Array.isArray(answer)) {
    return DATA_FIELDS.includes(field)
      ? answer
      : (answer.map((item: unknown) => answerWithoutValues(item, field)) as T);
  }
  if (typeof answer !== 'object' || answer === null || Object.getPrototypeOf(answer) !== Object.prototype)
    return answer;
  const entries = Object.entries(answer).map(([key, value]: [string, unknown]) => [
    key,
    answerWithoutValues(value, key),
  ]);
  return Object.fromEntries(entries) as T;
}

export function errorWithoutValues(error: unknown): unknown {
  if (!isCodedError(error)) return error;
  const message = withoutUnusableValue(error.message);
  return message === error.message ? error : new CodedError(error.code, message);
}
