import { saveChart } from '@/lib/charts/charts';
import { saveDashboard } from '@/lib/charts/dashboards';
import type { ChartInput } from '@/lib/charts/schema';
import { DEMO_CONNECTION } from '@/lib/connections/schema';
import { saveDataset } from '@/lib/datasets/datasets';
import type { DatasetInput } from '@/lib/datasets/schema';
import { saveRollup } from '@/lib/rollups/rollups';

// Names are prefixed, so that they never take one that a user wants for their own ClickHouse.
export const FLIGHTS = 'demo-flights';
export const SHOP = 'demo-shop';

const flights: DatasetInput = {
  connection: DEMO_CONNECTION,
  title: 'Flights',
  description: 'Real US flights of January to June 2001, moved onto the current calendar, with their airports.',
  source: { alias: 'f', table: 'air.flights' },
  joins: [
    { alias: 'o', table: 'air.airports', on: [['f.origin', 'o.iata']] },
    { alias: 'd', table: 'air.airports', on: [['f.destination', 'd.iata']] },
  ],
  dimensions: {
    departed: { sql: 'f.date', label: 'Departed' },
    hour: { sql: 'toHour(f.date)', label: 'Hour of day' },
    origin: { sql: 'f.origin', label: 'Origin' },
    destination: { sql: 'f.destination', label: 'Destination' },
    state: { sql: 'o.state', label: 'Origin state' },
    destinationCity: { sql: 'd.city', label: 'Destination city' },
    haul: {
      sql: "multiIf(f.distance < 500, 'Under 500 mi', f.distance < 1500, '500 to 1,500 mi', 'Over 1,500 mi')",
      label: 'Distance',
    },
  },
  measures: {
    flights: { agg: 'count', label: 'Flights' },
    late: { agg: 'count', where: 'f.delay > 15', label: 'Late flights' },
    miles: { agg: 'sum', sql: 'f.distance', label: 'Distance flown', unit: 'mi' },
    averageDelay: { agg: 'avg', sql: 'f.delay', label: 'Average delay', unit: 'min' },
    worstDelay: { agg: 'max', sql: 'f.delay', label: 'Worst delay', unit: 'min' },
    medianDelay: { agg: 'quantile', level: 0.5, sql: 'f.delay', label: 'Median delay', unit: 'min' },
    airportsServed: { agg: 'countDistinct', sql: 'f.destination', label: 'Airports served' },
    lateShare: { formula: 'late / flights', label: 'Over 15 minutes late', format: 'percent' },
  },
};

const shop: DatasetInput = {
  connection: DEMO_CONNECTION,
  title: 'Shop events',
  description: 'A generated shop that is being written to now.',
  source: { alias: 'e', table: 'shop.events' },
  joins: [
    { alias: 'i', table: 'shop.items', on: [['e.item_id', 'i.item_id']] },
    { alias: 'u', table: 'shop.users', on: [['e.user_id', 'u.user_id']] },
  ],
  dimensions: {
    time: { sql: 'e.time', label: 'Time' },
    type: { sql: 'e.type', label: 'Event' },
    device: { sql: 'e.device', label: 'Device' },
    category: { sql: 'i.category', label: 'Category' },
    country: { sql: 'u.country', label: 'Country' },
    plan: { sql: 'u.plan', label: 'Plan' },
  },
  measures: {
    events: { agg: 'count', label: 'Events' },
    views: { agg: 'count', where: "e.type = 'view'", label: 'Views' },
    purchases: { agg: 'count', where: "e.type = 'purchase'", label: 'Purchases' },
    sales: {
      agg: 'sum',
      sql: 'e.quantity * i.price',
      where: "e.type = 'purchase'",
      label: 'Sales',
      format: 'currency',
      unit: 'USD',
    },
    buyers: { agg: 'countDistinct', sql: 'e.user_id', where: "e.type = 'purchase'", label: 'Buyers' },
    conversion: { formula: 'purchases / views', label: 'Purchases per view', format: 'percent' },
  },
};

type Tile = [
  name: string,
  width: number,
  title: string,
  type: ChartInput['type'],
  query: Omit<ChartInput['query'], 'dataset'>,
];

const top = (field: string, limit: number): Pick<ChartInput['query'], 'orderBy' | 'limit'> => ({
  orderBy: [{ field, direction: 'desc' }],
  limit,
});
const departed = { field: 'departed' };
// The data ends with six flights at today's first midnight, which would draw as a spike.
const wholeDays = { ...departed, to: new Date().toISOString().slice(0, 10) };
const last28Days = { field: 'time', last: '28d' };

const FLIGHT_TILES: Tile[] = [
  ['flights', 4, 'Flights', 'number', { time: departed, measures: ['flights'] }],
  ['late-share', 4, 'Over 15 minutes late', 'number', { time: departed, measures: ['lateShare'] }],
  ['average-delay', 4, 'Average delay', 'number', { time: departed, measures: ['averageDelay'] }],
  ['late-by-day', 8, 'Late flights by day', 'line', { time: { ...wholeDays, grain: 'day' }, measures: ['lateShare'] }],
  [
    'flights-by-distance',
    4,
    'Flights by distance',
    'pie',
    { time: departed, dimensions: ['haul'], measures: ['flights'] },
  ],
  [
    'flights-by-state',
    6,
    'Busiest states',
    'bar',
    { time: departed, dimensions: ['state'], measures: ['flights'], ...top('flights', 12) },
  ],
  [
    'destinations',
    6,
    'Busiest destinations',
    'table',
    { time: departed, dimensions: ['destinationCity'], measures: ['flights', 'averageDelay'], ...top('flights', 10) },
  ],
];

const SHOP_TILES: Tile[] = [
  ['sales', 3, 'Sales', 'number', { time: last28Days, measures: ['sales'] }],
  ['buyers', 3, 'Buyers', 'number', { time: last28Days, measures: ['buyers'] }],
  ['purchases', 3, 'Purchases', 'number', { time: last28Days, measures: ['purchases'] }],
  ['conversion', 3, 'Purchases per view', 'number', { time: last28Days, measures: ['conversion'] }],
  [
    'sales-by-category',
    8,
    'Sales by category',
    'area',
    { time: { ...last28Days, grain: 'day' }, dimensions: ['category'], measures: ['sales'] },
  ],
  [
    'purchases-by-device',
    4,
    'Purchases by device',
    'pie',
    { time: last28Days, dimensions: ['device'], measures: ['purchases'] },
  ],
  [
    'sales-by-country',
    6,
    'Sales by country',
    'bar',
    { time: last28Days, dimensions: ['country'], measures: ['sales'], ...top('sales', 10) },
  ],
  [
    'plans',
    6,
    'Plans',
    'table',
    { time: last28Days, dimensions: ['plan'], measures: ['purchases', 'sales', 'conversion'], ...top('sales', 10) },
  ],
];

async function saveTiles(dataset: string, title: string, description: string, tiles: Tile[]): Promise<void> {
  for (const [name, , title, type, query] of tiles)
    await saveChart(`demo-${name}`, { title, type, query: { dataset, ...query } });
  await saveDashboard(dataset, {
    title,
    description,
    charts: tiles.map(([name, width]) => ({ chart: `demo-${name}`, width })),
  });
}

/** The shop has one rollup, to show routing. The flights have none, so that there is one to build. */
export async function saveDashboards(): Promise<void> {
  await saveDataset(FLIGHTS, flights);
  await saveDataset(SHOP, shop);
  await saveTiles(
    FLIGHTS,
    'Flights',
    'Real US flights of 2001, moved onto the current calendar. Nothing is materialized at first.',
    FLIGHT_TILES,
  );
  await saveTiles(
    SHOP,
    'Shop',
    'A generated shop, written to every few seconds. One rollup serves some of these charts.',
    SHOP_TILES,
  );
  await saveChart('demo-delay-by-hour', {
    title: 'Delay by hour of day',
    type: 'bar',
    query: { dataset: FLIGHTS, dimensions: ['hour'], measures: ['averageDelay', 'medianDelay'] },
  });
  await saveRollup('demo_daily_sales', {
    dataset: SHOP,
    time: { field: 'time', grain: 'day' },
    dimensions: ['category', 'device'],
    measures: ['sales', 'purchases', 'buyers', 'conversion'],
    // The shop is written to far more often than it is charted. In between, hybrid answers stay exact.
    refresh: { mode: 'schedule', everySeconds: 300 },
  });
}
