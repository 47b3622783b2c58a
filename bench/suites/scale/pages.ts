import { chromium, type Browser, type Page } from '@playwright/test';
import { formatNumber } from '@/lib/core/figures';
import { findBrowser } from '@/scripts/steps/browser.mjs';
import type { Bench } from '../../harness/bench';
import { resultOf } from '../../harness/results';
import type { Site } from './site';

const RUNS = 9;
const WARM_UPS = 2;

/** A page is usable once it has `ready`, and `count` gives the number of views. */
const PAGES = [
  {
    name: 'The Views page',
    path: '/views',
    ready: 'tbody tr[aria-rowindex] a',
    count: 'main [role=status].tabular-nums',
  },
  { name: 'Overview', path: '/', ready: 'main ol li a', count: 'nav[aria-label="Views by health"] a span:last-child' },
];

/** Runs in the browser. The timer fires after the frame that the change caused has been painted. */
const WATCH = `window.usable = new Promise((resolve) => new MutationObserver((_, observer) => {
  const { ready, count } = ${JSON.stringify(PAGES)}.find(({ path }) => path === location.pathname) ?? {};
  if (!ready || !document.querySelector(ready) || !document.querySelector(count)) return;
  observer.disconnect();
  const text = document.querySelector(count).textContent;
  requestAnimationFrame(() => setTimeout(() => resolve({ ms: performance.now(), text })));
}).observe(document, { childList: true, subtree: true }));`;
const GIVE_UP = `new Promise((_, reject) => setTimeout(reject, 120000, 'The page did not become usable'))`;

export async function comparePages(bench: Bench, large: Site, small: Site): Promise<void> {
  const executablePath = findBrowser();
  if (executablePath === undefined)
    throw new Error('The pages need Chromium or Chrome. Install one, or set CHROMIUM_PATH.');
  const browser = await chromium.launch({ executablePath });
  bench.defer(() => browser.close());
  const [largePage, smallPage] = [await openPage(browser, large), await openPage(browser, small)];
  for (const { name, path } of PAGES) {
    const oursMs: number[] = [];
    const baselineMs: number[] = [];
    for (let round = 0; round < WARM_UPS + RUNS; round++) {
      oursMs.push(await load(largePage, large, path));
      baselineMs.push(await load(smallPage, small, path));
    }
    const pair = {
      work: `${name}, to first usable paint`,
      data: large.label,
      against: `the same at ${small.views} views`,
    };
    const samples = { oursMs: oursMs.slice(WARM_UPS), baselineMs: baselineMs.slice(WARM_UPS) };
    bench.record(resultOf({ ...pair, target: { within: 2 } }, samples));
  }
}

async function openPage(browser: Browser, { viewkeeper }: Site): Promise<Page> {
  const extraHTTPHeaders = { authorization: `Bearer ${viewkeeper.token}` };
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, extraHTTPHeaders });
  await page.addInitScript(WATCH);
  return page;
}

/** From the start of the navigation, by the browser's clock. Scripts come from its cache, and data never does. */
async function load(page: Page, { viewkeeper, views }: Site, path: string): Promise<number> {
  await page.goto(`${viewkeeper.url}${path}`, { waitUntil: 'commit' });
  const { ms, text } = await page.evaluate<{ ms: number; text: string }>(`Promise.race([window.usable, ${GIVE_UP}])`);
  if (text.split(' ')[0] !== formatNumber(views)) throw new Error(`${path} shows "${text}" for ${views} views`);
  await page.goto('about:blank');
  return ms;
}
