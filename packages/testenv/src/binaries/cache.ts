import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { sleep } from '@keelson/core';

const HEARTBEAT_MS = 1000;
const ABANDONED_AFTER_MS = 20_000;

/**
 * Makes `folder` exist, complete or not at all: `install` creates a folder elsewhere, which is then renamed.
 * That alone makes it safe. The lock only avoids a second download, so it may be broken when its holder seems dead.
 */
export async function fillOnce(
  folder: string,
  install: (into: string) => Promise<void>,
  signal: AbortSignal | undefined,
): Promise<void> {
  const lock = `${folder}.lock`;
  await mkdir(dirname(folder), { recursive: true });
  while (!(await tryLock(lock))) {
    if (existsSync(folder)) return;
    await sleep(100, { signal });
  }
  const heartbeat = setInterval(
    () => void utimes(lock, new Date(), new Date()).catch(() => {}),
    HEARTBEAT_MS,
  );
  try {
    if (existsSync(folder)) return;
    // Inside the lock, so that whoever breaks it also clears away a half-done download.
    const staged = join(await mkdtemp(join(lock, 'staged-')), 'files');
    await install(staged);
    await rename(staged, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    clearInterval(heartbeat);
    await unlock(lock);
  }
}

async function tryLock(lock: string): Promise<boolean> {
  try {
    await mkdir(lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    const held = await stat(lock).catch(() => undefined);
    if (held && Date.now() - held.mtimeMs > ABANDONED_AFTER_MS) await unlock(lock);
    return false;
  }
}

/** Renamed first, so that a holder that is still alive cannot publish a folder that is half deleted. */
async function unlock(lock: string): Promise<void> {
  const trash = await mkdtemp(`${lock}-trash-`);
  await rename(lock, join(trash, 'lock')).catch(() => {});
  await rm(trash, { recursive: true, force: true, maxRetries: 3 });
}
