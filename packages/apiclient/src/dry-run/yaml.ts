import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';

/** Loaded on first use: it costs several times as much as the rest of this package, and few programs need it. */
export function loadYaml(): typeof Yaml {
  const require = createRequire(import.meta.url);
  return require('yaml') as typeof Yaml;
}
