'use client';

import type { ReactNode } from 'react';
import { Area, Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis, type DotItemDotProps } from 'recharts';
import { Legend } from '@/components/plot/legend';
import { PlotTooltip } from '@/components/plot/plot-tooltip';
import { isIsolated } from '@/components/plot/scales';
import { BAR, BAR_TOOLTIP, GRID, LINE, LINE_TOOLTIP, MARGIN, X_AXIS, Y_AXIS } from '@/components/plot/style';
import type { Point, SeriesPlot } from '../prepare/series';
import { valueTicks } from '../prepare/ticks';
import { formatMeasure } from '../prepare/values';
import { Notes } from './notes';

const MAX_SIDEWAYS_BARS = 14;
const MAX_TICK_LENGTH = 18;
const DASHES = '4 3';

interface SeriesChartProps {
  type: 'line' | 'area' | 'bar';
  title: string;
  plot: SeriesPlot;
}

export function SeriesChart({ type, title, plot }: SeriesChartProps): ReactNode {
  const { points, series, axes, isStacked } = plot;
  // Names read best beside their bars.
  const sideways = type === 'bar' && plot.isCategorical && axes.length === 1 && points.length <= MAX_SIDEWAYS_BARS;

  // Labels may repeat, so the axis is keyed by position.
  const data = points.map((point, index) => ({ ...point, index }));
  const steps = {
    type: 'category',
    dataKey: 'index',
    tickFormatter: (index: number) => shorten(points[index]?.tick ?? ''),
  } as const;

  return (
    <>
      <div className="relative min-h-0 flex-1">
        <ComposedChart
          responsive
          aria-label={title}
          data={data}
          margin={{ ...MARGIN, right: axes.length > 1 ? 0 : 20 }}
          layout={sideways ? 'vertical' : 'horizontal'}
          stackOffset="sign"
          barCategoryGap="18%"
          style={{ position: 'absolute', inset: 0 }}
        >
          <CartesianGrid {...GRID} vertical={sideways} horizontal={!sideways} />
          {sideways ? (
            <YAxis {...Y_AXIS} {...steps} interval={0} />
          ) : (
            <XAxis
              {...X_AXIS}
              {...steps}
              interval="equidistantPreserveStart"
              minTickGap={plot.isCategorical ? 8 : X_AXIS.minTickGap}
            />
          )}
          {axes.map((measure, axis) => {
            const ticks = valueTicks(plot, axis);
            const scale = {
              type: 'number',
              ticks,
              domain: [Math.min(...ticks), Math.max(...ticks)] as [number, number],
              tickFormatter: (value: number) => formatMeasure(value, measure, 'short'),
            } as const;
            return sideways ? (
              <XAxis key={axis} {...X_AXIS} {...scale} />
            ) : (
              <YAxis key={axis} {...Y_AXIS} {...scale} yAxisId={axis} orientation={axis === 0 ? 'left' : 'right'} />
            );
          })}
          <Tooltip
            {...(type === 'bar' ? BAR_TOOLTIP : LINE_TOOLTIP)}
            filterNull={false}
            wrapperStyle={{ zIndex: 10 }}
            content={({ label }) => <PointTooltip point={points[Number(label)]} plot={plot} />}
          />
          {series.map(({ label, colour, axis, measure }, index) => {
            const op = measure.calculation?.op;
            const mark = { name: label, yAxisId: axis, dataKey: `positions.${index}` };
            const positions = points.map((point) => point.positions[index] ?? null);
            const stackId = isStacked ? 'whole' : undefined;
            const dot = ({ cx, cy, index: at }: DotItemDotProps): ReactNode =>
              isIsolated(positions, at) && <circle cx={cx} cy={cy} r={2.5} fill={colour} />;
            if (type === 'bar') {
              const look = op === 'previous' && { fillOpacity: 0.15, stroke: colour, strokeDasharray: DASHES };
              return (
                <Bar
                  key={index}
                  {...BAR}
                  {...mark}
                  {...look}
                  stackId={stackId}
                  fill={colour}
                  radius={isStacked ? 0 : 2}
                />
              );
            }
            // A total stands through a bucket without rows.
            const line = { ...LINE, ...mark, dot, stroke: colour, connectNulls: op === 'runningTotal' };
            if (op === 'previous') return <Line key={index} {...line} strokeDasharray={DASHES} strokeOpacity={0.7} />;
            if (type === 'line') return <Line key={index} {...line} />;
            return <Area key={index} {...line} stackId={stackId} fill={colour} fillOpacity={isStacked ? 0.3 : 0.12} />;
          })}
        </ComposedChart>
      </div>
      <Legend
        items={series.map(({ label, colour, axis, measure }) => ({
          colour,
          dashed: measure.calculation?.op === 'previous',
          label: label + legendSuffix(measure.format === 'currency' ? null : measure.unit, axis),
        }))}
      />
      <Notes notes={plot.notes} />
    </>
  );
}

function shorten(tick: string): string {
  return tick.length > MAX_TICK_LENGTH ? `${tick.slice(0, MAX_TICK_LENGTH - 1)}…` : tick;
}

function legendSuffix(unit: string | null, axis: number): string {
  const details = [unit, axis > 0 && 'right axis'].filter(Boolean);
  return details.length > 0 ? ` (${details.join(', ')})` : '';
}

function PointTooltip({ point, plot }: { point: Point | undefined; plot: SeriesPlot }): ReactNode {
  if (!point) return null;
  const rows = plot.series.map(({ label, colour, measure }, index) => {
    const value = point.values[index];
    return {
      label,
      colour,
      dashed: measure.calculation?.op === 'previous',
      value: value == null ? 'No data' : formatMeasure(value, measure, 'rounded'),
    };
  });
  return <PlotTooltip title={point.label} rows={rows} />;
}
