import { formatDuration } from './text.ts';

/** Whole phrases, as a word such as `maxUnavailable` may also be a field of a budget. */
const PHRASES: [library: string, command: string][] = [
  ['allow with force', 'allow with --force'],
  ['deleteEmptyDirData: true', '--delete-emptydir-data'],
  ["deleteEmptyDirData: 'memory'", '--delete-memory-emptydir-data'],
  ["unreachable: 'abandon'", '--abandon-unreachable'],
  ['pass skipWaitForDeleteTimeoutSeconds', 'pass --skip-wait-for-delete-timeout'],
  ['use surge', 'use --surge'],
  ['Use surge', 'Use --surge'],
  ["set surge.otherwise to 'evict'", 'leave out --surge'],
  ['the option named', 'the flag named'],
  ['with a filter', 'with --pod-selector, so that it stays on the node and shares its downtime'],
  ['without settle', 'without --settle'],
  ['raise maxUnavailable', 'raise --max-unavailable'],
  ['Check groupBy', 'Check --by'],
  ['awaitReboot needs', '--await-reboot needs'],
  ['in onDrained', 'in the --exec command'],
  ['call uncordonNode for', 'run keelson uncordon'],
  ['Call uncordonNode', 'Run keelson uncordon'],
];

/** The library names its options and counts in milliseconds. A user of the command knows flags and durations. */
export function withFlagNames(text: string): string {
  return PHRASES.reduce((result, [library, command]) => result.replaceAll(library, command), text).replace(
    /\b(\d+000) ms\b/g,
    (_, ms: string) => formatDuration(Number(ms)),
  );
}
