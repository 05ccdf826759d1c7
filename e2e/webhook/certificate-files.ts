import { mkdir, symlink, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Secrets } from '@keelson/core';

/** The files of a fresh certificate for the stage's address, as an issuer would write them. */
export async function issueFiles(env, { start, namespace }, name) {
  const secret = { namespace, name };
  await (await start(() => {}, { name: `${namespace}-${name}`, certificate: { secret } })).stop();
  const { data } = await env.client.get(Secrets, secret);
  return Object.fromEntries(Object.entries(data).map(([file, content]) => [file, atob(content)]));
}

/** Swaps a symlink, as the kubelet does. */
export async function mount(folder, files) {
  const target = `${folder}-${crypto.randomUUID()}`;
  await mkdir(target);
  for (const [file, content] of Object.entries(files)) await writeFile(join(target, file), content);
  await symlink(target, `${folder}.new`);
  await rename(`${folder}.new`, folder);
}
