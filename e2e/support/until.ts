import { vi } from 'vitest';

/** Resolves to the first truthy result. For set-up; unlike `expect.poll` it needs no test context. */
export function until<T>(read: () => T | Promise<T>): Promise<NonNullable<Exclude<Awaited<T>, false>>> {
  return vi.waitUntil(read, { timeout: 60_000, interval: 50 }) as Promise<
    NonNullable<Exclude<Awaited<T>, false>>
  >;
}
