import { exploreFaults } from '@keelson/testenv';
import { beforeAll, describe, it, vi } from 'vitest';
import { installOperator } from '../support/install-operator.ts';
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
  it('survives faults, and an example is refused nothing under its generated roles', async ({ expect }) => {
    const subject = { ...SHORT, ...SUBJECTS[name] };
    const user = subject.operator && (await installOperator(env, subject.operator));
    const { failures, forbidden, runs } = await exploreFaults(env, { ...subject, user });
    expect(failures.map(({ message }) => message)).toEqual([]);
    expect(forbidden).toEqual([]);
    expect(runs).toBe(SHORT.maxRuns);
  });
});

it.concurrent('finds the rights that the server asks for implicitly, and no others', async ({ expect }) => {
  const subject = { ...SUBJECTS.widgets, faults: [] };
  const { rules } = await exploreFaults(env, subject);
  const verbsOn = (resource) => rules.find(({ resources }) => resources.includes(resource))?.verbs;
  expect(verbsOn('configmaps')).toEqual(['get', 'list', 'watch', 'create', 'patch']);
  expect(verbsOn('widgets/finalizers')).toEqual(['update']);

  const least = await exploreFaults(env, { ...subject, user: await env.createUser({ rules }), maxRuns: 1 });
  expect([least.failures, least.forbidden]).toEqual([[], []]);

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
