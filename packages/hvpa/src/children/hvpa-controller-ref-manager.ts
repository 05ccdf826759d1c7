import type { V2HorizontalPodAutoscaler } from '@kubernetes/client-node';
import {
  BaseControllerRefManager,
  type CanAdopt,
  type ClaimOptions,
  ControllerRefManager,
} from '@keelson/controller-ref';
import {
  type Abortable,
  HorizontalPodAutoscalers,
  type KubeClient,
  type KubeObject,
  type Resource,
  type SelectorInput,
} from '@keelson/core';
import { HorizontalPodAutoscalersV2beta1, type V2beta1HorizontalPodAutoscaler } from '../api/hpa-v2beta1.ts';
import { type Hvpa, Hvpas } from '../api/hvpa.ts';
import { type VerticalPodAutoscaler, VerticalPodAutoscalers } from '../api/vpa.ts';

/** The Hvpa that claims HPAs or VPAs, and the selector that they must match. */
export interface HvpaControllerRefManagerOptions {
  /** A live client, not a cache. */
  client: Pick<KubeClient, 'get' | 'patch'>;
  controller: Hvpa;
  /** `spec.hpa.selector` or `spec.vpa.selector`. */
  selector: SelectorInput;
  /** Runs at most once, before the live read that refuses an Hvpa that is gone, recreated or being deleted. */
  canAdopt?: CanAdopt | undefined;
  /** False if the HPAs that you pass are `autoscaling/v2beta1`. Default true. */
  isAutoscalingV2Enabled?: boolean | undefined;
}

type Hpa = V2HorizontalPodAutoscaler | V2beta1HorizontalPodAutoscaler;

/**
 * Adopts and releases the HPAs and VPAs of one Hvpa, with the guarantees of `ControllerRefManager`.
 * It caches the result of `canAdopt`, so create a new one for each reconcile.
 *
 * @example
 * const manager = new HvpaControllerRefManager({ client, controller: hvpa, selector: hvpa.spec.vpa.selector });
 * const owned = await manager.claimVpas(vpas);
 */
export class HvpaControllerRefManager extends BaseControllerRefManager {
  readonly #client: HvpaControllerRefManagerOptions['client'];
  readonly #hpas: Resource;

  constructor({
    client,
    controller,
    selector,
    canAdopt,
    isAutoscalingV2Enabled = true,
  }: HvpaControllerRefManagerOptions) {
    super({ controller, selector, canAdopt });
    this.#client = client;
    this.#hpas = isAutoscalingV2Enabled ? HorizontalPodAutoscalers : HorizontalPodAutoscalersV2beta1;
  }

  /** Runs the given `canAdopt`, and then reads the Hvpa live. */
  override canAdopt(options?: Abortable): Promise<void> {
    return this.#managerOf(VerticalPodAutoscalers, options).canAdopt(options);
  }

  /** Adopts matching orphans and releases children that no longer match. Resolves to those that are now owned. */
  claimHpas<T extends Hpa>(hpas: readonly T[], options?: ClaimOptions<T>): Promise<T[]> {
    return this.#managerOf<T>(this.#hpas, options).claim(hpas, options);
  }

  /** As `claimHpas`. Both reject with a `ClaimError` that holds what was claimed despite the failures. */
  claimVpas(
    vpas: readonly VerticalPodAutoscaler[],
    options?: ClaimOptions<VerticalPodAutoscaler>,
  ): Promise<VerticalPodAutoscaler[]> {
    return this.#managerOf<VerticalPodAutoscaler>(VerticalPodAutoscalers, options).claim(vpas, options);
  }

  /** Takes control of an HPA, whatever its labels. Resolves to it as stored, or to `undefined` if it is gone. */
  adoptHpa<T extends Hpa>(hpa: T, options?: Abortable): Promise<T | undefined> {
    return this.#managerOf<T>(this.#hpas, options).adopt(hpa, options);
  }

  /** As `adoptHpa`. */
  adoptVpa(vpa: VerticalPodAutoscaler, options?: Abortable): Promise<VerticalPodAutoscaler | undefined> {
    return this.#managerOf<VerticalPodAutoscaler>(VerticalPodAutoscalers, options).adopt(vpa, options);
  }

  /** Removes the HPA's references to the Hvpa, and no others. Resolves as `adoptHpa` does. */
  releaseHpa<T extends Hpa>(hpa: T, options?: Abortable): Promise<T | undefined> {
    return this.#managerOf<T>(this.#hpas, options).release(hpa, options);
  }

  /** As `releaseHpa`. */
  releaseVpa(vpa: VerticalPodAutoscaler, options?: Abortable): Promise<VerticalPodAutoscaler | undefined> {
    return this.#managerOf<VerticalPodAutoscaler>(VerticalPodAutoscalers, options).release(vpa, options);
  }

  #managerOf<T extends KubeObject>(resource: Resource, { signal }: Abortable = {}): ControllerRefManager<T> {
    return new ControllerRefManager({
      client: this.#client,
      resource: resource as Resource<T>,
      controller: this.controller,
      controllerResource: Hvpas,
      selector: this.selector,
      canAdopt: () => super.canAdopt({ signal }),
    });
  }
}
