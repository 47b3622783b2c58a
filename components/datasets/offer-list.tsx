'use client';

import type { ReactNode } from 'react';
import { Checkbox } from '@/components/ui/checkbox';
import { Fieldset } from '@/components/ui/fieldset';
import type { Offer } from './offers';

interface OfferListProps {
  offers: Offer[];
  isPicked: (offer: Offer) => boolean;
  onPick: (offers: Offer[], isPicked: boolean) => void;
}

function detailOf(offer: Offer): string | undefined {
  if (offer.role === 'measure') return offer.field.agg;
  return offer.field.epoch ? `time, epoch ${offer.field.epoch}` : offer.columnType;
}

export function OfferList({ offers, isPicked, onPick }: OfferListProps): ReactNode {
  return (['dimension', 'measure'] as const).map((role) => {
    const listed = offers.filter((offer) => offer.role === role);
    const picked = listed.filter(isPicked).length;
    if (listed.length === 0) return null;
    return (
      <Fieldset key={role} label={`Add ${role}s`}>
        <div className="grid gap-x-4 gap-y-1.5 sm:grid-cols-3">
          {listed.length > 1 && (
            <Checkbox
              label={<span className="text-muted">All {role}s</span>}
              checked={picked === listed.length || (picked > 0 && 'indeterminate')}
              onCheckedChange={(checked) => onPick(listed, checked)}
            />
          )}
          {listed.map((offer) => (
            <Checkbox
              key={offer.key}
              className="min-w-0"
              label={
                <span title={detailOf(offer)} className="block truncate">
                  {offer.name} <span className="font-mono text-xs text-muted">{detailOf(offer)}</span>
                </span>
              }
              checked={isPicked(offer)}
              onCheckedChange={(checked) => onPick([offer], checked)}
            />
          ))}
        </div>
      </Fieldset>
    );
  });
}
