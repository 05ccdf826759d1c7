import { cp, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { ROOT } from '../../scripts/workspace.ts';
import { findApiBreaks } from './api-breaks.ts';
import { frozenPath } from './releases.ts';

const FROZEN = frozenPath('ed79331', 'api');
const add = (declaration, member) => [declaration, `${declaration}\n${member}`];

// Each row edits one file of a copy of the frozen declarations.
const BREAKING = [
  ['a removed export', 'drain', ['    planDrain,\n', ''], 'drain: planDrain is no longer exported'],
  ['a removed type', 'core', [' Logger, ObjectKey,', ' ObjectKey,'], 'core: Logger is no longer exported'],
  [
    'a narrowed argument',
    'drain',
    ['startTime: Date | string', 'startTime: Date'],
    '(startTime) can no longer be string',
  ],
  [
    'a narrowed option',
    'drain',
    ['maxUnavailable: number | string', 'maxUnavailable: number'],
    '.maxUnavailable can no longer be string',
  ],
  [
    'an array that must now be mutable',
    'drain',
    ['nodeNames: readonly string[]', 'nodeNames: string[]'],
    '(nodeNames) changed',
  ],
  [
    'a narrowed type parameter',
    'core',
    ['cloneObject<T>', 'cloneObject<T extends object>'],
    'cloneObject(object) changed',
  ],
  [
    'a new required argument',
    'core',
    ['groupOf(apiVersion: string', 'groupOf(apiVersion: string, kind: string'],
    'groupOf() needs more arguments',
  ],
  [
    'a new required option',
    'drain',
    add('interface SurgeOptions {', 'when: string;'),
    '.surge.when is now required',
  ],
  ['a removed option', 'drain', ['rollback?: boolean | undefined;', ''], '.rollback was removed'],
  [
    'a new required method on Transport',
    'core',
    add('interface Transport {', 'reset(): void;'),
    '(transport).reset is now required',
  ],
  [
    'a new required method on Logger',
    'core',
    add('interface Logger {', 'trace(): void;'),
    '.logger.trace is now required',
  ],
  [
    'a new required method on Waiter',
    'apiclient',
    add('interface Waiter {', 'reset(): void;'),
    'Waiter.reset is now required',
  ],
  [
    'a new required field in what a filter returns',
    'drain',
    add('interface PodDeleteStatus {', 'why: string;'),
    '.why is now required',
  ],
  [
    'a helper that needs more of the client',
    'drain',
    ['"evict" | "delete">', '"evict" | "delete" | "create">'],
    'drainNode(client).create is now required',
  ],
  ['a removed method', 'runtime', ['forget(key: string): void;', ''], '.forget was removed'],
  [
    'a result field that may now be absent',
    'drain',
    ['drained: boolean', 'drained?: boolean'],
    '.drained may now be undefined',
  ],
  [
    'a removed member of an event union',
    'drain',
    ['type: "cordoned"', 'type: "closed"'],
    '.type changed from "cordoned"',
  ],
];

const COMPATIBLE = [
  ['no change', 'core', ['', '']],
  ['a new export', 'core', ['export {\n', 'export declare function added(): void;\nexport {\n']],
  ['a new optional option', 'drain', add('interface SurgeOptions {', 'when?: string;')],
  ['a widened option', 'drain', ['deleteEmptyDirData?: boolean', 'deleteEmptyDirData?: "memory" | boolean']],
  [
    'a new optional argument',
    'core',
    ['groupOf(apiVersion: string', 'groupOf(apiVersion: string, kind?: string'],
  ],
  ['a new field in a result', 'drain', add('interface PodReport {', 'attempts: number;')],
  [
    'a new field in what a callback is given',
    'runtime',
    add('interface ReconcileContext {', 'attempt: number;'),
  ],
  [
    'a new member of an event union',
    'drain',
    ['type DrainStep = {', 'type DrainStep = { type: "paused" } | {'],
  ],
  ['a new state', 'drain', ['type PodState =', 'type PodState = "paused" |']],
  ['a new method on KubeClient', 'core', add('interface KubeClient {', 'ping(): Promise<void>;')],
  ['a new method on a class', 'runtime', add('declare class Manager {', 'pause(): void;')],
  ['a new optional method on Transport', 'core', add('interface Transport {', 'reset?(): void;')],
];

let scratch, breaksOf;

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'keelson-api-'));
  await symlink(join(ROOT, 'e2e/node_modules'), join(scratch, 'node_modules'));
  await writeFile(join(scratch, 'package.json'), '{ "type": "module" }');
  const rows = [...BREAKING, ...COMPATIBLE];
  const entryOf = (index) => (name) => join(scratch, String(index), `${name}.d.ts`);
  for (const [index, [title, name, [from, to]]] of rows.entries()) {
    await cp(FROZEN, join(scratch, String(index)), { recursive: true });
    const text = await readFile(entryOf(index)(name), 'utf8');
    if (!text.includes(from)) throw new Error(`The edit for "${String(title)}" matches nothing.`);
    await writeFile(entryOf(index)(name), text.replace(from, to));
  }
  const results = findApiBreaks(FROZEN, [...rows.keys()].map(entryOf));
  breaksOf = new Map(rows.map(([title], index) => [title, results[index]]));
});

afterAll(() => rm(scratch, { recursive: true }));

it.each(BREAKING)('%s fails the check', (title, _name, _edit, message) => {
  expect(breaksOf.get(title)).toContainEqual(expect.stringContaining(message));
});

it.each(COMPATIBLE)('%s passes the check', (title) => {
  expect(breaksOf.get(title)).toEqual([]);
});
