import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Locator, type Page } from '@playwright/test';

/** Waits until the page has its heading, and nothing on it is still loading. */
async function loaded(page: Page) {
  await expect(page.getByRole('heading', { level: 1 })).toBeVisible();
  await expect(page.locator('.animate-pulse, [aria-busy=true]')).toHaveCount(0);
}

async function violationsIn(page: Page, colorScheme: 'light' | 'dark') {
  await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
  await expect(page.locator('html')).toContainClass(colorScheme);
  await loaded(page);
  const axe = new AxeBuilder({ page }).setLegacyMode();
  // Only colours differ between the themes.
  const { violations } = await (colorScheme === 'dark' ? axe.withRules('color-contrast') : axe).analyze();
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`));
}

/** It polls, since a live page may be caught while it dims a figure that is being replaced. */
export async function expectAccessible(page: Page) {
  await expect.poll(() => violationsIn(page, 'light')).toEqual([]);
  await expect.poll(() => violationsIn(page, 'dark')).toEqual([]);
}

/** An editor that has just got the focus may put its cursor back, and the new text then joins the old. */
export async function replaceSql(editor: Locator, text: string) {
  await expect(async () => {
    await editor.fill(text);
    await expect(editor).toHaveText(text, { useInnerText: true, timeout: 2000 });
  }).toPass();
}

/** The text of a table's body, by row and cell. */
export async function cellsOf(page: Page, name: string) {
  const rows = page.getByRole('table', { name }).locator('tbody tr');
  return rows.evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent)));
}

/** The names of the tables that must be scrolled sideways. */
export function tablesTooWide(page: Page) {
  return page
    .getByRole('table')
    .evaluateAll((all) =>
      all.filter((table) => table.clientWidth > table.parentElement!.clientWidth).map((table) => table.ariaLabel),
    );
}
