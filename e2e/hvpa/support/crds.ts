import { fileURLToPath } from 'node:url';

const inRepository = (path: string): string => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

/** Set `KEELSON_HVPA_CRDS` to a folder with another Hvpa CRD and VPA CRD, such as Gardener's, to test on those. */
export const CRDS: string[] = process.env['KEELSON_HVPA_CRDS']
  ? [process.env['KEELSON_HVPA_CRDS']]
  : ['packages/hvpa/crds', 'examples/hvpa-operator/test-cluster/vpa-crd.yaml'].map(inRepository);
