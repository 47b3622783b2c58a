import type { Random } from './random';
import { COMPARISONS, OPERATORS, type Field, type Filter, type Kind, type Operator } from './vocabulary';

/** These seldom leave no rows. */
export const BROAD: Operator[] = ['ne', 'in', 'notIn', 'gte', 'lte', 'notNull', 'has'];

function operatorsOf(kind: Kind): Operator[] {
  if (kind === 'array') return ['has'];
  if (kind === 'boolean') return ['eq', 'ne', 'in', 'notNull'];
  return [...COMPARISONS, 'isNull', 'notNull', ...(kind === 'string' ? (['contains', 'contains'] as const) : [])];
}

export function generateFilter(
  random: Random,
  field: string,
  { kind, values = [] }: Field,
  among?: readonly Operator[],
): Filter {
  const wanted = among ?? (random.chance(0.4) ? BROAD : OPERATORS);
  const op = random.pick(operatorsOf(kind).filter((candidate) => wanted.includes(candidate)));
  if (op === 'isNull' || op === 'notNull') return { field, op, values: [] };
  return {
    field,
    op,
    values:
      op === 'in' || op === 'notIn'
        ? random.some(values, op === 'in' ? 2 : 1, Math.max(2, values.length / 2) | 0)
        : [random.pick(values)],
  };
}

/** A filter that passes no row which the given one stops. */
export function narrowed(random: Random, filter: Filter, field: Field): Filter {
  const { op, values } = filter;
  const other = random.pick(field.values!);
  switch (op) {
    case 'in':
      return { ...filter, op: random.pick(['eq', 'in']), values: [random.pick(values)] };
    case 'ne':
    case 'notIn':
      return { ...filter, op: 'notIn', values: [...values, other] };
    case 'gte':
      return { ...filter, op: random.pick(['gt', 'eq']) };
    case 'lte':
      return { ...filter, op: random.pick(['lt', 'eq']) };
    case 'notNull':
      return { ...filter, op: random.pick(['eq', 'ne']), values: [other] };
    default:
      return filter;
  }
}

/** A filter that is easily taken for the given one, and passes other rows. */
export function lookalike(random: Random, filter: Filter, field: Field): Filter {
  const op = ({ gt: 'gte', lt: 'lte', notNull: 'isNull', in: 'notIn', notIn: 'in' } as const)[filter.op as 'gt'];
  return op ? { ...filter, op } : generateFilter(random, filter.field, field, [filter.op]);
}
