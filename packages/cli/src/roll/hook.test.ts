import { expect, it } from 'vitest';
import { runHook } from './hook.ts';

function start(command, options = {}) {
  const lines = [];
  const stop = new AbortController();
  const done = runHook(command, {
    environment: {},
    onLine: (line) => lines.push(line),
    signal: stop.signal,
    ...options,
  });
  return { lines, stop, done };
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

it('passes a value as text, and escapes what the command prints', async () => {
  const { lines, done } = start(String.raw`printf '%s\n\033[2J' "$KEELSON_NODE"`, {
    environment: { KEELSON_NODE: '$(echo a); b' },
  });
  await done;
  expect(lines).toEqual(['$(echo a); b', '\\u001b[2J']);
});

it.each([
  ['echo why >&2; exit 3', 'exited with code 3'],
  ['echo why; kill -KILL $$', 'was ended by SIGKILL'],
])('rejects on %s, after its last output', async (command, message) => {
  const { lines, done } = start(command);
  await expect(done).rejects.toThrow(message);
  expect(lines).toEqual(['why']);
});

it('lets the command clean up on abort', async () => {
  const { lines, stop, done } = start(
    "trap 'echo cleaned; exit' TERM; echo ready; while :; do sleep 0.1; done",
  );
  await expect.poll(() => lines, { timeout: 20_000 }).toContain('ready');
  stop.abort(new Error('stop'));
  await expect(done).rejects.toThrow('stop');
  expect(lines).toContain('cleaned');
});

it('kills a command that ignores SIGTERM', async () => {
  const { lines, stop, done } = start("trap '' TERM; echo $$; sleep 60", { killAfterMs: 50 });
  await expect.poll(() => lines, { timeout: 20_000 }).toHaveLength(1);
  stop.abort(new Error('stop'));
  await expect(done).rejects.toThrow('stop');
  await expect.poll(() => isAlive(Number(lines[0])), { timeout: 20_000 }).toBe(false);
});

it('neither waits for nor kills what the command leaves in the background', async () => {
  const { lines, done } = start('sleep 60 & echo $!');
  await done;
  expect(process.kill(Number(lines[0]))).toBe(true);
});
