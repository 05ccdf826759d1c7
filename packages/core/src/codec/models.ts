import { groupOf, type Resource } from '../objects/resource.ts';
import type { FieldRule } from './rules.ts';
import { MODEL_BY_KIND, RULES_BY_MODEL } from './table.generated.ts';

interface Field {
  readonly wireName: string;
  readonly modelName: string;
  readonly rule: FieldRule;
}

export interface Model {
  readonly fields: readonly Field[];
  /** Finds a field by either spelling. */
  readonly byName: ReadonlyMap<string, Field>;
}

/** Has `metadata` and nothing else to convert, like every custom resource. */
export const METADATA_ONLY = 'V1Scale';

const models = new Map<string, Model>();
const modelByGroupKind = new Map(
  Object.entries(MODEL_BY_KIND).map(([key, model]) => [key.replace(/(^|\/)v\d[^/]*\//, '/'), model]),
);

/** A version that the models lack, such as `autoscaling/v2beta1`, borrows the model of another version. */
export function typeOf({ apiVersion, kind }: Pick<Resource, 'apiVersion' | 'kind'>): string {
  return (
    MODEL_BY_KIND[`${apiVersion}/${kind}`] ??
    modelByGroupKind.get(`${groupOf(apiVersion)}/${kind}`) ??
    METADATA_ONLY
  );
}

export function modelNamed(name: string): Model {
  let model = models.get(name);
  if (!model) {
    const fields = Object.entries(RULES_BY_MODEL[name] ?? {}).map(([wireName, rule]) => ({
      wireName,
      modelName: rule.as ?? wireName,
      rule,
    }));
    const byName = new Map<string, Field>();
    for (const field of fields) byName.set(field.wireName, field).set(field.modelName, field);
    model = { fields, byName };
    models.set(name, model);
  }
  return model;
}
