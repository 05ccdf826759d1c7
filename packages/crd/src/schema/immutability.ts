import { addRule, celName, UNCHANGED } from './cel.ts';
import { type JsonSchema, refuse } from './json-schema.ts';
import { IMMUTABLE } from './markers.ts';

interface Position {
  path: string;
  /** The nearest enclosing object that cannot be removed, and the fields that lead from it to here. */
  anchor: JsonSchema;
  steps: string[];
  inUnkeyedList: boolean;
  inStatus: boolean;
}

/**
 * Replaces each `immutable()` marker with CEL rules. `self == oldSelf` runs only if both objects have the field,
 * so an optional field needs a second rule, on an object that is always there, against adding and removing it.
 */
export function addImmutabilityRules(root: JsonSchema, path: string): void {
  visit(root, { path, anchor: root, steps: [], inUnkeyedList: false, inStatus: false }, root);
}

function visit(node: JsonSchema, position: Position, root: JsonSchema): void {
  if (node[IMMUTABLE]) freeze(node, position);
  for (const [name, field] of Object.entries(node.properties ?? {})) {
    const isAlwaysThere = (node.required?.includes(name) || field.default !== undefined) && !field.nullable;
    visit(
      field,
      {
        ...position,
        path: `${position.path}.${name}`,
        inStatus: position.inStatus || (node === root && name === 'status'),
        ...(isAlwaysThere && position.steps.length === 0
          ? { anchor: field }
          : { steps: [...position.steps, name] }),
      },
      root,
    );
  }
  const element = node.items ?? node.additionalProperties;
  if (typeof element !== 'object') return;
  const inUnkeyedList =
    position.inUnkeyedList || (Boolean(node.items) && node['x-kubernetes-list-type'] !== 'map');
  const path = position.path + (node.items ? '[]' : '.*');
  visit(element, { ...position, path, anchor: element, steps: [], inUnkeyedList }, root);
}

function freeze(node: JsonSchema, { path, anchor, steps, inUnkeyedList, inStatus }: Position): void {
  delete node[IMMUTABLE];
  if (inUnkeyedList) {
    refuse(path, 'the API server cannot match old and new items of its list. Give the list listKeys()');
  }
  if (node['x-kubernetes-preserve-unknown-fields']) {
    refuse(path, 'CEL cannot compare unknown fields. Check it in a validating webhook');
  }
  addRule(node, { rule: UNCHANGED, message: 'is immutable' });
  if (steps.length === 0) return;
  const fields = steps.map((step) => celName(step, path));
  const has = (self: string): string =>
    `(${fields.map((_, index) => `has(${[self, ...fields.slice(0, index + 1)].join('.')})`).join(' && ')})`;
  addRule(anchor, {
    rule: inStatus ? `!${has('oldSelf')} || ${has('self')}` : `${has('self')} == ${has('oldSelf')}`,
    message: `${steps.join('.')} is immutable, so it cannot be ${inStatus ? 'removed' : 'added or removed'}`,
  });
}
