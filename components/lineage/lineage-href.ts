export function lineageHref(focus: string): string {
  return `/lineage?focus=${encodeURIComponent(focus)}`;
}
