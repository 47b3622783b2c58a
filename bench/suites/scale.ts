import type { Suite } from '../harness/bench';
import { comparePages } from './scale/pages';
import { compareScans, recordGrowth } from './scale/scans';
import { openSite, resume } from './scale/site';

const ROWS_PER_HUNDRED_VIEWS = 10_000_000;

export const suite: Suite = {
  run: async (bench) => {
    // 1,000 at the full size, and never fewer than 100.
    const views = 100 * Math.min(10, Math.ceil(bench.rows / ROWS_PER_HUNDRED_VIEWS));
    const tenth = await openSite(bench, views / 10);
    const tenthMs = await compareScans(bench, tenth);
    await tenth.viewkeeper.stop();
    await tenth.clickhouse.stop();

    const large = await openSite(bench, views);
    recordGrowth(bench, [tenth, tenthMs], [large, await compareScans(bench, large)]);

    const small = await openSite(bench, 10);
    // Pages are loaded while the workers scan, as they are in use.
    for (const site of [large, small]) await resume(site);
    await comparePages(bench, large, small);
  },
};
