'use client';

import { ArrowLeft, ArrowRight, GripVertical, X } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { ChartTile } from '@/components/charts/chart-tile';
import { Button } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { Select } from '@/components/ui/input';
import { DASHBOARD_COLUMNS, TILE_HEIGHTS, type SavedChart, type Tile } from '@/lib/charts/schema';
import type { TimeRange } from '@/lib/datasets/query-schema';
import type { SavedDataset } from '@/lib/datasets/schema';
import { heightClass, TILE_GRID, TileCell } from './tile-cell';

/** The key follows a tile as it moves, so that it keeps its answer and the focus. */
export interface KeyedTile extends Tile {
  key: number;
}

interface TilesEditorProps {
  value: KeyedTile[];
  onChange: (tiles: KeyedTile[]) => void;
  range: TimeRange | null;
  charts: SavedChart[];
  datasets: SavedDataset[];
}

const WIDTHS = Array.from({ length: DASHBOARD_COLUMNS }, (_, index) => index + 1);
const HEIGHT_LABELS = { short: 'Short', medium: 'Medium', tall: 'Tall' };
const SMALL_SELECT = 'w-21 [&>select]:h-7 [&>select]:pl-2 [&>select]:text-xs [&>svg]:top-1.75';

export function TilesEditor({ value, onChange, range, charts, datasets }: TilesEditorProps): ReactNode {
  const grid = useRef<HTMLDivElement>(null);
  const [drag, setDrag] = useState<{ from: number; over: number } | null>(null);
  const [announcement, setAnnouncement] = useState('');

  function move(from: number, to: number): void {
    onChange(value.toSpliced(from, 1).toSpliced(to, 0, ...value.slice(from, from + 1)));
    setAnnouncement(`Moved to place ${to + 1} of ${value.length}`);
  }

  return (
    <div ref={grid} tabIndex={-1} className={cn(TILE_GRID, 'outline-none')}>
      <p role="status" className="sr-only">
        {announcement}
      </p>
      {value.map((tile, index) => {
        const chart = charts.find(({ name }) => name === tile.chart);
        const title = chart?.title ?? tile.chart;
        const resize = (size: Partial<Tile>): void => onChange(value.with(index, { ...tile, ...size }));
        return (
          <TileCell
            key={tile.key}
            width={tile.width}
            role="group"
            aria-label={`Tile ${title}`}
            onDragOver={(event) => {
              if (!drag) return;
              event.preventDefault();
              if (drag.over !== index) setDrag({ ...drag, over: index });
            }}
            onDrop={(event) => {
              event.preventDefault();
              if (drag) move(drag.from, index);
              setDrag(null);
            }}
            className={cn(
              'grid-cols-1 grid-rows-[auto_1fr] rounded-lg bg-subtle',
              drag?.over === index && drag.from !== index && 'outline-2 outline-accent',
            )}
          >
            <div className="flex flex-wrap items-center justify-end gap-1 p-1">
              <span
                draggable
                title="Drag to move"
                onDragStart={({ dataTransfer }) => {
                  dataTransfer.setData('text/plain', title);
                  setDrag({ from: index, over: index });
                }}
                onDragEnd={() => setDrag(null)}
                className="flex h-7 flex-1 cursor-grab items-center pl-1 text-muted"
              >
                <GripVertical aria-hidden className="size-4" />
              </span>
              <Select
                aria-label="Width"
                title="Width"
                className={SMALL_SELECT}
                value={tile.width}
                onChange={({ target }) => resize({ width: Number(target.value) })}
              >
                {WIDTHS.map((width) => (
                  <option key={width} value={width}>
                    {width} of {DASHBOARD_COLUMNS}
                  </option>
                ))}
              </Select>
              <Select
                aria-label="Height"
                title="Height"
                className={SMALL_SELECT}
                value={tile.height ?? ''}
                onChange={({ target }) => resize({ height: TILE_HEIGHTS.find((height) => height === target.value) })}
              >
                <option value="">Auto</option>
                {TILE_HEIGHTS.map((height) => (
                  <option key={height} value={height}>
                    {HEIGHT_LABELS[height]}
                  </option>
                ))}
              </Select>
              <div className="flex gap-1">
                <Button
                  variant="ghost"
                  size="sm"
                  icon={ArrowLeft}
                  aria-label="Move earlier"
                  disabledReason={index === 0 ? 'It is the first.' : null}
                  onClick={() => move(index, index - 1)}
                />
                <Button
                  variant="ghost"
                  size="sm"
                  icon={ArrowRight}
                  aria-label="Move later"
                  disabledReason={index === value.length - 1 ? 'It is the last.' : null}
                  onClick={() => move(index, index + 1)}
                />
                <Button
                  variant="ghost"
                  size="sm"
                  icon={X}
                  aria-label="Take off the dashboard"
                  onClick={() => {
                    onChange(value.toSpliced(index, 1));
                    setAnnouncement(`Took off ${title}`);
                    grid.current?.focus({ preventScroll: true });
                  }}
                />
              </div>
            </div>
            {chart ? (
              <ChartTile chart={chart} datasets={datasets} range={range} className={heightClass(tile)} />
            ) : (
              <p className="p-4 text-muted">The chart &quot;{title}&quot; was deleted. Take its tile off.</p>
            )}
          </TileCell>
        );
      })}
    </div>
  );
}
