import { digest } from '@/lib/core/digest';
import { namer, type Namer } from '@/lib/datasets/names';
import { keyOf, nodesOf, rowExpression, type DatasetNode, type Relation } from '@/lib/datasets/relation';
import type { Aggregate, Dataset, Dimension, EpochUnit, Measure } from '@/lib/datasets/schema';
import { readExpression } from '@/lib/datasets/user-sql';
import type { Expression, Span } from '@/lib/sql/ast';
import { identifier } from '@/lib/sql/build';
import { expressionKey } from '@/lib/sql/normalize';
import { printExpression } from '@/lib/sql/print';
import { columnsOf, mapColumns } from '@/lib/sql/walk';

export interface Aggregation {
  agg: Aggregate;
  input: Expression | null;
  where: Expression | null;
  level: number | null;
}

/** Where in the SELECT a field is wanted, and what it is called there. */
export interface Mention {
  span: Span;
  hint: string;
}

/** Finds a dataset's fields by what they mean, and adds those that it lacks. */
export class FieldBook {
  readonly added = new Set<string>();
  /** Where each field that was asked for is first mentioned. */
  readonly places = new Map<string, Span>();
  private readonly dimensions: Map<string, Dimension>;
  private readonly measures: Map<string, Measure>;
  private readonly names = new Map<string, string>();
  private readonly meanings = new Map<string, string>();
  private readonly own: DatasetNode[];
  private readonly pasted: DatasetNode[];
  private readonly freeName: Namer;

  /** The dataset's relation must hold every node of `pasted`, whose aliases the given expressions use. */
  constructor(
    private readonly base: Dataset,
    relation: Relation,
    pasted: Relation,
  ) {
    this.own = nodesOf(relation);
    this.pasted = nodesOf(pasted);
    this.dimensions = new Map(Object.entries(base.dimensions));
    this.measures = new Map(Object.entries(base.measures));
    this.freeName = namer([...this.dimensions.keys(), ...this.measures.keys()]);
    for (const name of [...this.dimensions.keys(), ...this.measures.keys()].reverse()) {
      this.names.set(this.meaningOf(name), name);
    }
  }

  dataset(): Dataset {
    return {
      ...this.base,
      dimensions: Object.fromEntries(this.dimensions),
      measures: Object.fromEntries(this.measures),
    };
  }

  dimension(expression: Expression, mention: Mention, epoch?: EpochUnit): string {
    return this.field(JSON.stringify([keyOf(expression, this.pasted), epoch ?? null]), mention, (name) =>
      this.dimensions.set(name, { sql: this.text(expression), ...(epoch && { epoch }) }),
    );
  }

  aggregate(aggregation: Aggregation, mention: Mention): string {
    const { agg, input, where, level } = aggregation;
    return this.field(aggregationKey(aggregation, this.pasted), mention, (name) =>
      this.measures.set(name, {
        agg,
        ...(input && { sql: this.text(input) }),
        ...(where && { where: this.text(where) }),
        ...(level !== null && { level }),
      }),
    );
  }

  /** `formula` names measures of this book. */
  formula(formula: Expression, mention: Mention): string {
    return this.field(this.formulaKey(formula), mention, (name) =>
      this.measures.set(name, { formula: printExpression(formula) }),
    );
  }

  private field(meaning: string, { hint, span }: Mention, add: (name: string) => unknown): string {
    const known = this.names.get(meaning);
    const name = known ?? this.freeName(hint);
    if (!this.places.has(name)) this.places.set(name, span);
    if (known !== undefined) return known;
    add(name);
    this.names.set(meaning, name);
    this.meanings.set(name, meaning);
    this.added.add(name);
    return name;
  }

  private meaningOf(name: string): string {
    const read = (text?: string): Expression | null => (text === undefined ? null : rowExpression(text, this.own));
    const work = (): string => {
      const dimension = this.dimensions.get(name);
      if (dimension)
        return JSON.stringify([keyOf(rowExpression(dimension.sql, this.own), this.own), dimension.epoch ?? null]);
      const { formula, agg = 'count', sql, where, level = null } = this.measures.get(name) ?? {};
      if (formula !== undefined) return this.formulaKey(readExpression(formula));
      return aggregationKey({ agg, input: read(sql), where: read(where), level }, this.own);
    };
    const meaning = this.meanings.get(name) ?? work();
    this.meanings.set(name, meaning);
    return meaning;
  }

  private formulaKey(formula: Expression): string {
    return expressionKey(mapColumns(formula, ({ parts }) => identifier(digest(this.meaningOf(parts.join('.'))))));
  }

  /** With the dataset's aliases. */
  private text(expression: Expression): string {
    const aliasFor = (alias = ''): string => {
      const key = this.pasted.find((node) => node.alias === alias)?.key;
      return this.own.find((node) => node.key === key)?.alias ?? alias;
    };
    return printExpression(mapColumns(expression, ({ parts }) => identifier(aliasFor(parts[0]), ...parts.slice(1))));
  }
}

function aggregationKey({ agg, input, where, level }: Aggregation, nodes: readonly DatasetNode[]): string {
  return JSON.stringify([agg, level, ...[input, where].map((side) => side && keyOf(side, nodes))]);
}

/** A name for a field that the SELECT leaves unnamed: its first column, after `prefix` unless it is just that column. */
export function hintFor(expression: Expression, prefix?: string): string {
  const column = columnsOf(expression)[0]?.parts.slice(1).join('_');
  const kind =
    prefix ?? (expression.kind === 'call' ? expression.name : expression.kind === 'identifier' ? null : 'by');
  return [kind, column].filter(Boolean).join('_');
}
