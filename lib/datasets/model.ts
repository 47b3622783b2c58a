import { digest } from '@/lib/core/digest';
import type { Expression } from '@/lib/sql/ast';
import { canonicalZone } from './calendar';
import { domainOf, epochDomain, valueKind, type Domain } from './domain';
import { decomposer, fieldExpression, type Decomposed } from './measures';
import { badRequest } from './problems';
import { keyOf, nodesOf, resolveRelation, type NodeFacts, type Relation } from './relation';
import type { Dataset, Dimension, Field, Measure } from './schema';

/** What the warehouse said of a dataset. With these, everything about it can be worked out without asking again. */
export interface DatasetFacts {
  nodes: NodeFacts[];
  /** Of the `sql` of each dimension and measure. */
  inputTypes: FieldTypes;
  measureTypes: FieldTypes;
}

export type FieldTypes = [field: string, type: string][];

export interface ModelDimension {
  field: Field;
  domain: Domain;
  expression: Expression;
  /** Survives a renaming, and not a redefinition. */
  key: string;
}

export interface ModelMeasure extends Decomposed {
  field: Field;
  domain: Domain;
}

/** A dataset with its SQL parsed, its columns qualified and its fields typed. */
export interface Model {
  name: string;
  connection: string;
  zone: string;
  maxStalenessSeconds: number;
  relation: Relation;
  dimensions: ReadonlyMap<string, ModelDimension>;
  measures: ReadonlyMap<string, ModelMeasure>;
}

export function typeLookup(types: FieldTypes): (field: string) => string {
  const known = new Map(types);
  return (field) => {
    const type = known.get(field);
    if (type === undefined) throw new Error(`The field "${field}" was never typed`);
    return type;
  };
}

export function resolveModel(name: string, dataset: Dataset, facts: DatasetFacts): Model {
  const relation = resolveRelation(dataset, facts.nodes);
  const inputType = typeLookup(facts.inputTypes);
  const measureType = typeLookup(facts.measureTypes);
  const measures = new Map(Object.entries(dataset.measures));
  const decompose = decomposer({ nodes: nodesOf(relation), measures, inputType });
  const mapValues = <A, B>(entries: Iterable<[string, A]>, map: (name: string, value: A) => B): Map<string, B> =>
    new Map([...entries].map(([key, value]) => [key, map(key, value)]));
  return {
    name,
    connection: dataset.connection,
    zone: canonicalZone(dataset.timezone),
    maxStalenessSeconds: dataset.maxStalenessSeconds ?? 0,
    relation,
    dimensions: mapValues(Object.entries(dataset.dimensions), (key, dimension) =>
      resolveDimension(key, dimension, relation, inputType(key)),
    ),
    measures: mapValues(measures, (key, measure) => resolveMeasure(key, measure, decompose(key), measureType(key))),
  };
}

export function resolveDimension(name: string, dimension: Dimension, relation: Relation, type: string): ModelDimension {
  const nodes = nodesOf(relation);
  const expression = fieldExpression(dimension.sql, nodes);
  if (dimension.epoch && domainOf(type).kind !== 'integer') {
    throw badRequest(`"epoch" needs an integer, and ${dimension.sql} is of type ${type}.`);
  }
  const domain = dimension.epoch ? epochDomain(dimension.epoch) : domainOf(type);
  const shown = { label: dimension.label ?? name, format: null, unit: null, approximate: false };
  const field: Field = { name, role: 'dimension', kind: valueKind(domain), type, ...shown };
  return { field, domain, expression, key: digest([keyOf(expression, nodes), domain]) };
}

function resolveMeasure(name: string, measure: Measure, decomposed: Decomposed, type: string): ModelMeasure {
  const { label = name, format = null, unit = null } = measure;
  const domain = domainOf(type);
  const approximate = decomposed.parts.some(({ agg }) => agg === 'approxDistinct' || agg === 'quantile');
  const field: Field = { name, role: 'measure', kind: valueKind(domain), type, label, format, unit, approximate };
  return { ...decomposed, field, domain };
}

export function fieldsOf({ dimensions, measures }: Model): Field[] {
  return [...dimensions.values(), ...measures.values()].map(({ field }) => field);
}
