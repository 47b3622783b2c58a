import type { Settings } from '../warehouse';

/** For a read of so few rows that threads for its answer, and a first pass for its filter, cost more than they save. */
export const FEW_ROWS: Settings = { output_format_parallel_formatting: 0, optimize_move_to_prewhere: 0 };
