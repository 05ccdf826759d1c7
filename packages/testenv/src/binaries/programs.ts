import { execFile, type ExecFileOptions } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { resolve } from 'node:path';

/** The first executable file of this name. An empty folder name is skipped, not read as the current folder. */
export function findProgram(name: string, folders: readonly string[]): string | undefined {
  return folders
    .filter(Boolean)
    .map((folder) => resolve(folder, name))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Runs a program to its end. A failure quotes the end of what it printed. */
export function runProgram(
  path: string,
  args: readonly string[],
  options: Pick<ExecFileOptions, 'env' | 'signal'>,
): Promise<void> {
  return new Promise((done, fail) => {
    execFile(path, args, { ...options, maxBuffer: Infinity }, (error, stdout, stderr) => {
      if (error) fail(new Error((stderr || stdout).trim().slice(-2000) || error.message, { cause: error }));
      else done();
    });
  });
}
