import type { Dimension, Measure, NodeProposal } from '@/lib/datasets/schema';
import { nextFieldId, type Draft } from './draft';
import type { DraftNode } from './draft-graph';

/** A proposed field that the draft does not have yet. */
export type Offer = {
  /** Stays the same while the node's alias is being typed. */
  key: string;
  name: string;
  columnType: string | undefined;
  /** Ticked at first when the node is new. */
  isAdvised: boolean;
} & ({ role: 'dimension'; field: Dimension } | { role: 'measure'; field: Measure });

/** Of a join, the keys are not advised, nor any measure: a partner's amount would count once for each fact row. */
export function offersOf(draft: Draft, { alias, on }: DraftNode, proposal: NodeProposal): Offer[] {
  const taken = new Set([...draft.dimensions, ...draft.measures].map(({ name }) => name));
  const describe = (role: string, proposed: string, sql?: string): Pick<Offer, 'key' | 'name' | 'columnType'> => {
    let name = taken.has(proposed) ? `${alias}_${proposed}` : proposed;
    while (taken.has(name)) name += '_';
    taken.add(name);
    return {
      key: `${role} ${proposed}`,
      name,
      columnType: proposal.columns.find((column) => column.sql === sql)?.type,
    };
  };
  const dimensions = Object.entries(proposal.dimensions)
    .filter(([, { sql }]) => !draft.dimensions.some((field) => field.sql === sql))
    .map(([name, field]): Offer => {
      const isAdvised = !on?.flat().includes(field.sql);
      return { ...describe('dimension', name, field.sql), role: 'dimension', field, isAdvised };
    });
  const measures = Object.entries(proposal.measures)
    .filter(
      ([, { agg, sql }]) => !draft.measures.some((field) => field.agg === agg && field.sql === sql && !field.where),
    )
    .filter(([, { sql }]) => sql !== undefined || !on)
    .map(([name, field]): Offer => ({
      ...describe('measure', name, field.sql),
      role: 'measure',
      field,
      isAdvised: !on,
    }));
  return [...dimensions, ...measures];
}

export function withOffers(draft: Draft, offers: readonly Offer[]): Draft {
  const first = nextFieldId(draft);
  const next = { ...draft, dimensions: [...draft.dimensions], measures: [...draft.measures] };
  offers.forEach((offer, index) => {
    const identity = { id: first + index, name: offer.name };
    if (offer.role === 'dimension') next.dimensions.push({ ...offer.field, ...identity });
    else next.measures.push({ ...offer.field, ...identity });
  });
  return next;
}
