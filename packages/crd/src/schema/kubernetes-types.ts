import type { JsonSchema } from './json-schema.ts';
import type { Marker } from './markers.ts';

/** Its value is the schema that stands in for the field's own. */
export const KUBERNETES_TYPE = 'x-keelson-type';

const STRINGS = { type: 'object', additionalProperties: { type: 'string' } };
const QUANTITIES = {
  type: 'object',
  additionalProperties: {
    'x-kubernetes-int-or-string': true,
    pattern: String.raw`^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$`,
  },
};

// Kubernetes adds fields to these types in each release, so the objects keep the ones that we do not name.
const open = (properties: Record<string, JsonSchema>, ...required: string[]): JsonSchema => ({
  type: 'object',
  properties,
  required,
  additionalProperties: true,
});
const RESOURCES = open({ requests: QUANTITIES, limits: QUANTITIES });
const CONTAINERS = {
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': ['name'],
  items: open({ name: { type: 'string' }, image: { type: 'string' }, resources: RESOURCES }, 'name'),
};

/**
 * The field holds a container's requests and limits. The API server checks each quantity.
 *
 * @example
 * resources: z.custom<V1ResourceRequirements>().meta(resourceRequirements()).optional()
 */
export function resourceRequirements(): Marker {
  return { [KUBERNETES_TYPE]: RESOURCES };
}

/**
 * The field holds a pod template. The API server checks its labels, annotations, and its containers' names, images
 * and resources, and keeps every other field as it is.
 *
 * @example
 * template: z.custom<V1PodTemplateSpec>().meta(podTemplate())
 */
export function podTemplate(): Marker {
  const metadata = open({ labels: STRINGS, annotations: STRINGS });
  const spec = open({ containers: CONTAINERS, initContainers: CONTAINERS }, 'containers');
  return { [KUBERNETES_TYPE]: open({ metadata, spec }) };
}
