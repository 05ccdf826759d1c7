import type { JsonSchema } from './schema/json-schema.ts';

/** A standard status condition. It fits `setCondition` of `@keelson/runtime`. */
export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  observedGeneration?: number | undefined;
  lastTransitionTime: string;
}

export function conditionsSchema(): JsonSchema {
  return {
    type: 'array',
    description: 'The latest observations of the state of this object.',
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['type'],
    items: {
      type: 'object',
      required: ['type', 'status', 'reason', 'message', 'lastTransitionTime'],
      properties: {
        type: {
          type: 'string',
          minLength: 1,
          maxLength: 316,
          description: 'What is observed, such as Ready.',
        },
        status: { type: 'string', enum: ['True', 'False', 'Unknown'] },
        reason: {
          type: 'string',
          maxLength: 1024,
          pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$',
          description: 'The cause, as one CamelCase word.',
        },
        message: { type: 'string', maxLength: 32_768, description: 'The cause, for people.' },
        observedGeneration: {
          type: 'integer',
          format: 'int64',
          minimum: 0,
          description: 'The metadata.generation that was observed.',
        },
        lastTransitionTime: { type: 'string', format: 'date-time', description: 'When status last changed.' },
      },
    },
  };
}
