import type { HvpaSpec } from '../api/hvpa.ts';
import { type VerticalPodAutoscaler, VerticalPodAutoscalers } from '../api/vpa.ts';
import type { ChildKind } from './child-kind.ts';
import { hasSameMeaning } from './same-meaning.ts';

type VpaSpec = VerticalPodAutoscaler['spec'];

export const VPA: ChildKind<VerticalPodAutoscaler> = {
  resource: VerticalPodAutoscalers,
  sectionOf: (spec) => spec.vpa,
  targetOf: (vpa) => vpa.spec?.targetRef,
  build: (spec, metadata) => ({ metadata, spec: dictate(undefined, spec) }),
  isInSync(vpa, spec) {
    const [actual, wanted] = [vpa.spec, dictate(vpa.spec, spec)].map((side) => ({
      ...side,
      // Here alone an empty list differs from none: it controls nothing, and none controls everything.
      controlsAll: side?.resourcePolicy?.containerPolicies?.map((policy) => !policy.controlledResources),
    }));
    return hasSameMeaning(actual, wanted, (_, parent) => parent === 'minAllowed' || parent === 'maxAllowed');
  },
  sync(vpa, spec) {
    vpa.spec = dictate(vpa.spec, spec);
  },
};

/** The VPA only ever recommends: the Hvpa is what acts on it. */
function dictate(current: VpaSpec, { targetRef, vpa }: HvpaSpec): VpaSpec {
  return {
    ...current,
    targetRef,
    resourcePolicy: vpa.template.spec?.resourcePolicy,
    updatePolicy: { ...current?.updatePolicy, updateMode: 'Off' },
  };
}
