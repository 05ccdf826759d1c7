import { exploreFaults } from '@keelson/testenv';
import { beforeAll, describe, it, vi } from 'vitest';
import { startSubjectEnv, SUBJECTS } from './subjects.ts';

// All at once, since they mostly wait.
vi.setConfig({ maxConcurrency: 6 });
let env;
beforeAll(async () => {
  env = await startSubjectEnv();
  return () => env.stop();
});

// `./dev explore` tries every fault. Here each operator meets only its first few.
const SHORT = { maxRuns: 10, quietMs: 150 };

const NAMES = Object.keys(SUBJECTS).filter((name) => !SUBJECTS[name].withControllers);

describe.concurrent.for(NAMES)('the %s operator', { timeout: 300_000 }, (name) => {
  it('survives faults, and needs no more than the rules that they showed', async ({ expect }) => {
    const subject = { ...SHORT, ...SUBJECTS[name] };
    const { failures, rules, runs } = await exploreFaults(env, subject);
    expect(failures.map(({ message }) => message)).toEqual([]);
    expect(runs).toBe(SHORT.maxRuns);

    const user = await env.createUser({ rules });
    const restricted = await exploreFaults(env, { ...subject, user, maxRuns: 1 });
    expect(restricted.failures.map(({ message }) => message)).toEqual([]);
    // Only a full exploration is sure to meet each conflict that needs a fresh read, and each repeated Event.
    expect(restricted.forbidden.filter((request) => !/^get |^patch events$/.test(request))).toEqual([]);
  });
});

it.concurrent('finds the rights that the server asks for implicitly, and no others', async ({ expect }) => {
  const subject = { ...SUBJECTS.widgets, faults: [] };
  const { rules } = await exploreFaults(env, subject);
  const verbsOn = (resource) => rules.find(({ resources }) => resources.includes(resource))?.verbs;
  expect(verbsOn('configmaps')).toEqual(['get', 'list', 'watch', 'create', 'patch']);
  expect(verbsOn('widgets/finalizers')).toEqual(['update']);

  const without = (resource) =>
    rules
      .map((rule) => ({ ...rule, resources: rule.resources.filter((one) => one !== resource) }))
      .filter(({ resources }) => resources.length > 0);
  const user = await env.createUser({ rules: without('widgets/finalizers') });
  const { forbidden } = await exploreFaults(env, {
    ...subject,
    user,
    maxRuns: 1,
    quietMs: 50,
    patienceMs: 200,
  });
  expect(forbidden).toContain('patch configmaps');
});
