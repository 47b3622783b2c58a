import type { ComponentProps, CSSProperties, ReactNode } from 'react';
import { cn } from '@/components/ui/cn';
import type { Tile } from '@/lib/charts/schema';

export const TILE_GRID = 'grid gap-4 md:grid-cols-12';

const HEIGHTS = { short: 'h-64', medium: 'h-94', tall: 'h-136' };

export function heightClass({ height }: Tile): string | undefined {
  return height && HEIGHTS[height];
}

/** A tile's place in the grid. On a phone, each has a row to itself. */
export function TileCell({ width, className, ...rest }: ComponentProps<'div'> & { width: number }): ReactNode {
  return (
    <div
      {...rest}
      style={{ '--width': width } as CSSProperties}
      className={cn('grid min-w-0 md:col-span-(--width)', className)}
    />
  );
}
