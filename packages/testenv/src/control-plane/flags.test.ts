import { expect, it } from 'vitest';
import { apiServerFlags } from './default-flags.ts';
import { normalizeArgs, toArguments } from './flags.ts';

const layout = { folder: '/tmp/x', ports: { apiServer: 1, etcd: 2 }, files: {} };
const argumentsFor = (apiServer) => toArguments(apiServerFlags(layout, normalizeArgs({ apiServer })));

it('adds, overrides, repeats and removes flags, with or without their dashes', () => {
  const args = argumentsFor({
    '--secure-port': 9,
    v: 0,
    audiences: ['a', 'b c'],
    'allow-privileged': null,
    'authorization-mode': undefined,
  });
  expect(args).toEqual(
    expect.arrayContaining([
      '--secure-port=9',
      '--v=0',
      '--audiences=a',
      '--audiences=b c',
      '--authorization-mode=RBAC',
    ]),
  );
  expect(args.join(' ')).not.toMatch(/secure-port=1|allow-privileged/);
});

it('does not disable an admission plugin that the user enables', () => {
  const args = argumentsFor({ 'enable-admission-plugins': 'NodeRestriction,ServiceAccount' });
  expect(args.filter((arg) => arg.startsWith('--disable'))).toEqual([
    '--disable-admission-plugins=TaintNodesByCondition',
  ]);
});

it.each([
  [{ apiserver: {} }, 'args has no component "apiserver"'],
  [{ etcd: ['--debug'] }, 'args.etcd must be an object'],
  [{ etcd: { '--a=b': true } }, '"--a=b" in args.etcd is not a valid flag name'],
])('refuses %j', (args, message) => {
  expect(() => normalizeArgs(args)).toThrow(message);
});
