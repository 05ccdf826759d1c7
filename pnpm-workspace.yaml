packages:
  - packages/*
  - examples
  - examples/*
  - e2e
  - bench

# The database example names plain versions, so that it can be copied out of the workspace.
linkWorkspacePackages: true

catalog:
  '@kubernetes/client-node': ^2.0.2
  '@prometheus-io/client': ^0.16.1
  '@valibot/to-json-schema': ^1.8.1
  fast-json-patch: ^3.1.2
  js-yaml: ^4.3.3 # unlike version 5 and yaml, it reads what kubectl reads
  p-retry: ^7.1.1 # the last major that declares Node 20
  valibot: ^1.6.0
  yaml: ^2.8.1
  zod: ^4.6.7

catalogs:
  peers:
    '@kubernetes/client-node': '>=0.20.0 <3'

allowBuilds:
  esbuild: false

# ./dev installs once; scripts that run side by side must not race to do it again.
verifyDepsBeforeRun: false

# Otherwise `pnpm run pack` would run `prepack`, which builds the umbrella.
enablePrePostScripts: false
