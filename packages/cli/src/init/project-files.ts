import { basename } from 'node:path';
import type { Source } from './find-source.ts';

// With it, a CommonJS library such as pino can load Node's own modules from the bundle.
const BANNER = "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);";

const TSCONFIG = {
  compilerOptions: {
    strict: true,
    module: 'nodenext',
    types: ['node'],
    allowImportingTsExtensions: true,
    erasableSyntaxOnly: true,
    verbatimModuleSyntax: true,
    skipLibCheck: true,
    noEmit: true,
  },
  include: ['src', 'test', 'dev.ts'],
};

const DOCKERFILE = `# Run \`npm run build\` first.
FROM node:24-slim
COPY dist/operator.mjs /operator.mjs
# A number, so that the kubelet can check runAsNonRoot.
USER 1000:1000
ENTRYPOINT ["node", "/operator.mjs"]
`;

const readme = (name: string): string => `# ${name}

A Kubernetes operator, built with Keelson. It runs a Deployment and an optional Service for each Website. It needs Node 22.19 or later.

| Command | Does |
| --- | --- |
| \`npm run dev\` | Starts a test cluster, prints its \`KUBECONFIG\`, and restarts the operator on each save |
| \`npm test\` | Checks the types, runs the unit test, and explores faults under the generated RBAC |
| \`npm start\` | Runs the operator against your current context. \`npm start -- --help\` lists the flags |
| \`npm run build\` | Bundles it into \`dist/operator.mjs\` |
| \`npm run deploy -- --image IMAGE\` | Installs or upgrades it in your current context, unless the CRD would lose stored data |
| \`npm run -s manifests -- --image IMAGE\` | Prints that install |

With \`npm run dev\` running, paste the line that it prints into another terminal, and run \`kubectl apply -f samples\`.

The resource is in \`src/api.ts\`, its reconciler in \`src/reconcile.ts\`, and what it watches in \`src/operator.ts\`. The RBAC rules follow from that last file. For any other kind that you read or write, add to its \`rules\`.

## Ship it

\`\`\`sh
npm run build
docker build --tag IMAGE . && docker push IMAGE
npm run deploy -- --image IMAGE
\`\`\`
`;

export function vendorPathOf(tarball: string): string {
  return `vendor/${basename(tarball)}`;
}

/** The files around the source code, by their paths. */
export function projectFiles(name: string, source: Source): Record<string, string> {
  const keelson: Record<string, string> =
    'git' in source
      ? { keelson: source.git }
      : Object.fromEntries(
          Object.entries(source.tarballs).map(([part, path]) => [
            `@keelson/${part}`,
            `file:${vendorPathOf(path)}`,
          ]),
        );
  const manifest = {
    name,
    private: true,
    type: 'module',
    scripts: {
      dev: 'node dev.ts',
      start: 'node src/main.ts',
      test: 'tsc && node --test "test/*.test.ts"',
      build: `esbuild src/main.ts --bundle --platform=node --format=esm --outfile=dist/operator.mjs --banner:js="${BANNER}"`,
      deploy: 'node src/main.ts deploy',
      manifests: 'node src/main.ts manifests',
    },
    dependencies: { ...keelson, zod: '^4.6.7' },
    devDependencies: {
      '@kubernetes/client-node': '^2.0.2',
      '@types/node': '^22.19.0',
      esbuild: '^0.28.2',
      typescript: '^7.1.2',
    },
    engines: { node: '>=22.19' },
  };
  return {
    'package.json': `${JSON.stringify(manifest, null, 2)}\n`,
    'tsconfig.json': `${JSON.stringify(TSCONFIG, null, 2)}\n`,
    'README.md': readme(name),
    Dockerfile: DOCKERFILE,
    '.dockerignore': '*\n!dist/operator.mjs\n',
    '.gitignore': 'node_modules/\ndist/\n',
    // npm 12 installs from git only if it is told to.
    ...('git' in source && { '.npmrc': 'allow-git=root\n' }),
  };
}
