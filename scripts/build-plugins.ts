import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import type { Options } from 'tsup';

/** Jest runs CommonJS in a context that has no `import()`. */
export const requireForImport: NonNullable<Options['plugins']>[number] = {
  name: 'require-for-import',
  renderChunk(code) {
    if (this.format === 'cjs') return { code: code.replace(/\bawait import\(("[^"]+")\)/g, 'require($1)') };
    return undefined;
  },
};

/**
 * A library that some hosts cannot load or install is a devDependency, so tsup builds it in. This makes such code run
 * from a user's ESM bundle, which has no `require` for Node's own modules, and ships the library's licence.
 */
export const embedDevDependencies: NonNullable<Options['esbuildPlugins']>[number] = {
  name: 'embed-dev-dependencies',
  setup(build) {
    build.onResolve({ filter: /^[a-z]/ }, ({ path, kind }) =>
      kind === 'require-call' && isBuiltin(path) ? { path, namespace: 'built-in' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'built-in' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));

    const libraries = new Map<string, string>();
    build.onLoad({ filter: /node_modules/ }, ({ path }) => {
      const [folder, name] = /^.*node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/.exec(path)!;
      libraries.set(name!, folder);
      return undefined;
    });
    build.onEnd(async () => {
      if (libraries.size === 0) return;
      const notices = await Promise.all(
        [...libraries.keys()].sort().map((name) => noticeOf(libraries.get(name)!)),
      );
      const outdir = build.initialOptions.outdir!;
      await mkdir(outdir, { recursive: true });
      await writeFile(join(outdir, 'THIRD-PARTY-LICENSES'), notices.join('\n\n'));
    });
  },
};

async function noticeOf(folder: string): Promise<string> {
  const read = (file: string): Promise<string> => readFile(join(folder, file), 'utf8');
  const { name, version, license } = JSON.parse(await read('package.json')) as Record<string, string>;
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`# ${name} ${version} (${license ?? 'see below'})`, ...(await Promise.all(files.map(read)))].join(
    '\n\n',
  );
}
