import type {
  ArrayJoin,
  Cte,
  Expression,
  GroupBy,
  Interpolation,
  Join,
  Query,
  Select,
  SetOperation,
  Setting,
  TableExpression,
} from '../ast';
import { tupleItems } from '../expressions';
import { PRECEDENCE } from '../precedence';
import { expressionText, listText, operandText, orderItemText, windowText } from './expression';
import { COMPACT, functionNameText, indented, nameText, words, type Layout } from './layout';

export function queryText(query: Query, layout: Layout): string {
  return query.kind === 'select' ? selectText(query, layout) : setOperationText(query, layout);
}

export function subqueryText(query: Query, layout: Layout): string {
  if (layout === COMPACT) return `(${queryText(query, layout)})`;
  return `(${indented(layout)}${queryText(query, indented(layout))}${layout})`;
}

function setOperationText({ operator, quantifier, operands }: SetOperation, layout: Layout): string {
  return operands
    .map((operand) => (operand.kind === 'select' ? selectText(operand, layout) : subqueryText(operand, layout)))
    .join(layout + words([operator, quantifier]) + layout);
}

function selectText(select: Select, layout: Layout): string {
  const clause = (keyword: string, value: Expression | null): string | null =>
    value && `${keyword} ${expressionText(value, layout)}`;
  const list = <T>(keyword: string, items: readonly T[], text: (item: T, layout: Layout) => string): string | null =>
    items.length === 0 ? null : `${keyword} ${items.map((item) => text(item, layout)).join(', ')}`;
  const block = <T>(keyword: string, items: readonly T[], text: (item: T, layout: Layout) => string): string | null => {
    const inner = indented(layout);
    return items.length < 2
      ? list(keyword, items, text)
      : keyword + items.map((item) => inner + text(item, inner)).join(',');
  };
  const { limitBy, distinctOn } = select;
  const head = words([
    'SELECT',
    select.distinct && 'DISTINCT',
    distinctOn.length > 0 && `DISTINCT ON (${listText(distinctOn, layout)})`,
  ]);
  return words(
    [
      block(select.recursive ? 'WITH RECURSIVE' : 'WITH', select.with, withItemText),
      block(head, select.columns, expressionText),
      select.from &&
        `FROM ${tableText(select.from, layout)}${select.joins.map((join) => joinText(join, layout)).join('')}`,
      clause('PREWHERE', select.prewhere),
      clause('WHERE', select.where),
      select.groupBy && `GROUP BY ${groupByText(select.groupBy, layout)}`,
      select.withTotals && 'WITH TOTALS',
      clause('HAVING', select.having),
      list('WINDOW', select.windows, ({ name, window }) => `${nameText(name)} AS ${windowText(window, layout)}`),
      clause('QUALIFY', select.qualify),
      list('ORDER BY', select.orderBy, orderItemText),
      select.interpolate && interpolateText(select.interpolate, layout),
      limitBy &&
        words([clause('LIMIT', limitBy.limit), clause('OFFSET', limitBy.offset), limitKeysText(limitBy.keys, layout)]),
      words([clause('LIMIT', select.limit), clause('OFFSET', select.offset), select.withTies && 'WITH TIES']),
      list('SETTINGS', select.settings, settingText),
    ],
    layout,
  );
}

function limitKeysText(keys: readonly Expression[], layout: Layout): string {
  return `BY ${listText(keys, layout)}`;
}

function withItemText(item: Cte | Expression, layout: Layout): string {
  if (item.kind !== 'cte') return expressionText(item, layout);
  const name = nameText(item.name) + columnNamesText(item.columnNames);
  return words([name, 'AS', item.materialized && 'MATERIALIZED', subqueryText(item.query, layout)]);
}

function columnNamesText(names: readonly string[]): string {
  return names.length === 0 ? '' : ` (${names.map(nameText).join(', ')})`;
}

function tableText(table: TableExpression, layout: Layout): string {
  const alias = table.alias === null ? '' : ` AS ${nameText(table.alias)}`;
  return words([
    sourceText(table, layout) + alias + (table.kind === 'derivedTable' ? columnNamesText(table.columnNames) : ''),
    table.final && 'FINAL',
    table.sample && `SAMPLE ${words([table.sample.ratio, table.sample.offset], ' OFFSET ')}`,
  ]);
}

function sourceText(table: TableExpression, layout: Layout): string {
  switch (table.kind) {
    case 'table':
      return words([table.database && nameText(table.database), nameText(table.name)], '.');
    case 'derivedTable':
      return subqueryText(table.query, layout);
    case 'tableFunction': {
      const [first] = table.args;
      if (table.name.toLowerCase() === 'view' && table.args.length === 1 && first?.kind === 'subquery') {
        return table.name + subqueryText(first.query, layout);
      }
      const settings = table.settings.map((setting) => settingText(setting, layout)).join(', ');
      return `${functionNameText(table.name)}(${words([listText(table.args, layout), settings && `SETTINGS ${settings}`], ', ')})`;
    }
  }
}

function joinText(join: Join | ArrayJoin, layout: Layout): string {
  if (join.kind === 'arrayJoin')
    return layout + words([join.left && 'LEFT', 'ARRAY JOIN', listText(join.items, layout)]);
  const operator = words([join.global && 'GLOBAL', join.natural && 'NATURAL', join.strictness, join.type, 'JOIN']);
  return words([
    join.type === 'COMMA' ? ',' : layout + operator,
    tableText(join.table, layout),
    join.on && `ON ${expressionText(join.on, layout)}`,
    join.using && `USING (${listText(join.using, layout)})`,
  ]);
}

function groupByText({ mode, keys }: GroupBy, layout: Layout): string {
  if (mode === 'sets')
    return `GROUPING SETS (${keys.map((set) => `(${listText(tupleItems(set), layout)})`).join(', ')})`;
  const list = keys.length === 0 ? 'ALL' : listText(keys, layout);
  return mode === 'rollup' || mode === 'cube' ? `${list} WITH ${mode.toUpperCase()}` : list;
}

function interpolateText(items: readonly Interpolation[], layout: Layout): string {
  const texts = items.map(({ column, expression }) =>
    words([nameText(column), expression && operandText(expression, PRECEDENCE.alias, layout)], ' AS '),
  );
  return items.length === 0 ? 'INTERPOLATE' : `INTERPOLATE (${texts.join(', ')})`;
}

function settingText({ name, value }: Setting, layout: Layout): string {
  if (value.kind !== 'call' || value.name !== 'map') return `${nameText(name)} = ${expressionText(value, layout)}`;
  const entries = value.args.map(
    (item, i) => (i === 0 ? '' : i % 2 === 0 ? ', ' : ': ') + expressionText(item, layout),
  );
  return `${nameText(name)} = {${entries.join('')}}`;
}
