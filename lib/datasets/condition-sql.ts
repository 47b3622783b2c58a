import { joinSql, literal, param, sql, trustedSql, type Sql } from '@/lib/sql/template';
import type { Condition } from './conditions';
import type { Domain } from './domain';
import { decimalText, timeText } from './ticks';

const SIGNS = { gt: '>', gte: '>=', lt: '<', lte: '<=' };

/** The value stays bare wherever it can, so that the condition prunes partitions and uses the primary key. */
export function conditionSql(value: Sql, domain: Domain, condition: Condition): Sql {
  const text = domain.kind === 'string' ? value : sql`toString(${value})`;
  switch (condition.op) {
    case 'isNull':
      return sql`isNull(${value})`;
    case 'contains':
      return sql`position(${text}, ${param(condition.value)}) > 0`;
    case 'has': {
      const element = domain.kind === 'array' ? domain.element : domain;
      const test = conditionSql(sql`element`, element, { op: 'in', values: [condition.value] });
      if (element.kind === 'string') return sql`has(${value}, ${param(condition.value)})`;
      // has() wants one type for both sides, which a literal need not share with the elements.
      return sql`arrayExists(element -> ifNull(${test}, 0), ${value})`;
    }
    case 'in':
    case 'notIn': {
      const { op, values } = condition;
      if (values.length === 0) return op === 'in' ? sql`0` : sql`isNotNull(${value})`;
      // IN passes over a name that an Enum lacks, but fails on it when the Enum is Nullable.
      const isEnum = domain.kind === 'enum';
      const left = isEnum ? sql`assumeNotNull(${value})` : domain.kind === 'other' ? text : value;
      const list = isText(domain)
        ? textList(values)
        : sql`(${joinSql(values.map((item) => operandSql(item, domain)))})`;
      const test = op === 'in' ? sql`${left} IN ${list}` : sql`${left} NOT IN ${list}`;
      return op === 'in' && !isEnum ? test : sql`isNotNull(${value}) AND ${test}`;
    }
    default: {
      const left = isText(domain) ? text : value;
      return sql`${left} ${trustedSql(SIGNS[condition.op])} ${operandSql(condition.value, domain)}`;
    }
  }
}

/** The server takes 128 KiB in one parameter. */
function textList(values: readonly string[]): Sql {
  return Buffer.byteLength(JSON.stringify(values)) > 32_768 ? literal(values) : param(values, 'Array(String)');
}

function isText({ kind }: Domain): boolean {
  return kind === 'string' || kind === 'enum' || kind === 'uuid' || kind === 'other';
}

function operandSql(operand: string, domain: Domain): Sql {
  switch (domain.kind) {
    case 'boolean':
    case 'integer':
    case 'epoch': {
      const value = BigInt(operand);
      // A longer literal would be read as a float.
      if (value >= -(2n ** 63n) && value < 2n ** 64n) return literal(value);
      return sql`${value < 2n ** 255n ? sql`toInt256` : sql`toUInt256`}(${literal(operand)})`;
    }
    case 'decimal': {
      const convert = Math.max(operand.length, domain.scale) > 38 ? sql`toDecimal256` : sql`toDecimal128`;
      return sql`${convert}(${literal(decimalText(BigInt(operand), domain.scale))}, ${literal(domain.scale)})`;
    }
    case 'float':
      return sql`${domain.single ? sql`toFloat32` : sql`toFloat64`}(${literal(Number(operand))})`;
    case 'date':
      return sql`${domain.wide ? sql`toDate32` : sql`toDate`}(${literal(timeText(BigInt(operand), domain))})`;
    case 'datetime': {
      const time = literal(timeText(BigInt(operand), domain));
      return domain.wide
        ? sql`toDateTime64(${time}, ${literal(domain.scale)}, 'UTC')`
        : sql`toDateTime(${time}, 'UTC')`;
    }
    default:
      return param(operand);
  }
}
