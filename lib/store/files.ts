import path from 'node:path';

export const storeFileIn = (dataDir: string): string => path.join(dataDir, 'viewkeeper.db');

export const keyFileIn = (dataDir: string): string => path.join(dataDir, 'secret.key');
