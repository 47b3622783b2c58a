import type { Condition, Inequality } from '@/lib/datasets/conditions';
import { valueKind, type Domain } from '@/lib/datasets/domain';

/** True if every value that passes `given` passes `wanted`. False also when that cannot be shown. */
export function implies(given: Condition, wanted: Condition, domain: Domain): boolean {
  if (given.op === 'in') return given.values.every((value) => passes(value, wanted, domain));
  if (given.op === 'isNull' || wanted.op === 'isNull') return given.op === wanted.op;
  switch (wanted.op) {
    case 'in':
      return false;
    case 'notIn':
      return wanted.values.every((value) => given.op !== 'has' && !passes(value, given, domain));
    case 'contains':
      return given.op === 'contains' && given.value.includes(wanted.value);
    case 'has':
      return given.op === 'has' && given.value === wanted.value;
    default:
      if (!isInequality(given) || isAbove(given.op) !== isAbove(wanted.op)) return false;
      return passes(given.value, wanted, domain) || (given.op === wanted.op && given.value === wanted.value);
  }
}

function isInequality(condition: Condition): condition is { op: Inequality; value: string } {
  return ['gt', 'gte', 'lt', 'lte'].includes(condition.op);
}

function isAbove(op: Inequality): boolean {
  return op === 'gt' || op === 'gte';
}

function passes(value: string, condition: Condition, domain: Domain): boolean {
  switch (condition.op) {
    case 'isNull':
    case 'has':
      return false;
    case 'in':
    case 'notIn':
      return condition.values.includes(value) === (condition.op === 'in');
    case 'contains':
      return value.includes(condition.value);
    default: {
      const order = compare(value, condition.value, domain);
      return order === 0 ? condition.op.endsWith('e') : order > 0 === isAbove(condition.op);
    }
  }
}

/** As ClickHouse orders them: text by its bytes. */
function compare(a: string, b: string, domain: Domain): number {
  if (valueKind(domain) === 'string') return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return domain.kind === 'float' ? Number(a) - Number(b) : Number(BigInt(a) - BigInt(b));
}
