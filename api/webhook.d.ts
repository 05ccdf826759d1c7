import { V1UserInfo, V1LabelSelector, V1MatchCondition, V1Eviction, V1Scale, V1MutatingWebhookConfiguration, V1ValidatingWebhookConfiguration } from "@kubernetes/client-node";
import { Resource, KubeObject, KubeClient, Logger, Abortable } from "@keelson/core";
type Operation = "CREATE" | "UPDATE" | "DELETE";
interface AdmissionContext<T> {
    readonly operation: Operation;
    readonly oldObject: T | undefined;
    readonly namespace: string | undefined;
    readonly dryRun: boolean;
    readonly userInfo: V1UserInfo;
    readonly signal: AbortSignal;
    readonly warn: (message: string) => void;
}
type Problems = readonly string[] | {
    retryLater: string;
} | undefined | void;
type Validator<T> = (object: T, context: AdmissionContext<T>) => Problems | Promise<Problems>;
type Subresource = "status" | "ephemeralcontainers" | "resize" | "scale" | "eviction";
type Reviewed<T, S> = S extends "eviction" ? V1Eviction : S extends "scale" ? V1Scale : T;
type AdmissionMutator<T> = (draft: T, context: AdmissionContext<T>) => unknown;
interface ValidateOptions<S = Subresource> {
    name?: string | undefined;
    operations?: readonly Operation[] | undefined;
    subresource?: S | undefined;
    systemNamespaces?: boolean | undefined;
    failurePolicy?: "Fail" | "Ignore" | undefined;
    timeoutMs?: number | undefined;
    namespaceSelector?: V1LabelSelector | undefined;
    objectSelector?: V1LabelSelector | undefined;
    matchConditions?: readonly V1MatchCondition[] | undefined;
}
interface MutateOptions<S = Subresource> extends ValidateOptions<S> {
    operations?: readonly ("CREATE" | "UPDATE")[] | undefined;
    reinvocationPolicy?: "Never" | "IfNeeded" | undefined;
}
type Convert<From, To> = (object: From, context: {
    signal: AbortSignal;
}) => To | Promise<To>;
type VersionName<R> = R extends {
    versions: infer Versions;
} ? keyof Versions & string : string;
type ObjectIn<R, Name> = R extends {
    versions: infer Versions extends Record<string, Resource>;
} ? NonNullable<Versions[Name & string]["objectType"]> : KubeObject;
type HubConverters<R extends Resource, Hub extends string> = {
    [Name in Exclude<VersionName<R>, Hub>]: {
        toHub: Convert<ObjectIn<R, Name>, ObjectIn<R, Hub>>;
        fromHub: Convert<ObjectIn<R, Hub>, ObjectIn<R, Name>>;
    };
};
type Converters<R extends Resource> = {
    [Name in Exclude<VersionName<R>, R extends {
        definition: {
            storage: infer Storage;
        };
    } ? Storage : never>]: {
        toStorage: Convert<ObjectIn<R, Name>, NonNullable<R["objectType"]>>;
        fromStorage: Convert<NonNullable<R["objectType"]>, ObjectIn<R, Name>>;
    };
};
type Address = {
    service: {
        namespace: string;
        name: string;
        port?: number | undefined;
    };
} | {
    url: string;
};
interface MetricsRegistry {
    registerMetric(metric: object): void;
}
interface WebhookServerOptions {
    client: Pick<KubeClient, "get" | "list" | "watch" | "create" | "update" | "patch">;
    name: string;
    port: number;
    host?: string | undefined;
    reachedAt: Address;
    certificate: {
        secret: {
            namespace: string;
            name: string;
        };
        lifetimeMs?: number | undefined;
    } | {
        folder: string;
    };
    register?: "all" | "temporary" | "caBundle" | "none" | undefined;
    registry?: MetricsRegistry | undefined;
    logger?: Logger | undefined;
}
declare class WebhookServer {
    #private;
    constructor(options: WebhookServerOptions);
    get isReady(): boolean;
    get convertedCrds(): readonly string[];
    get port(): number | undefined;
    validate<T extends KubeObject, S extends Subresource = "status">(resource: Resource<T>, validator: Validator<NoInfer<Reviewed<T, S>>>, options?: ValidateOptions<S>): void;
    mutate<T extends KubeObject, S extends Subresource = "status">(resource: Resource<T>, mutator: AdmissionMutator<NoInfer<Reviewed<T, S>>>, options?: MutateOptions<S>): void;
    convert<R extends Resource, Hub extends VersionName<R>>(resource: R, converters: NoInfer<HubConverters<R, Hub>>, options: {
        hub: Hub;
    }): void;
    convert<R extends Resource>(resource: R, converters: NoInfer<Converters<R>>): void;
    setupWithManager(manager: {
        registry: MetricsRegistry;
        logger?: Logger | undefined;
        add(server: Pick<WebhookServer, "run">, options: {
            needsLeadership: false;
        }): void;
        addReadyCheck(name: string, check: () => boolean): void;
    }): void;
    manifests(): (V1MutatingWebhookConfiguration | V1ValidatingWebhookConfiguration)[];
    run({ signal, cancel }?: Abortable & {
        cancel?: AbortSignal | undefined;
    }): Promise<void>;
    ready({ signal, timeoutMs }?: Abortable & {
        timeoutMs?: number | undefined;
    }): Promise<void>;
}
export {
    WebhookServer
};
export type {
    Address,
    AdmissionContext,
    AdmissionMutator,
    Converters,
    HubConverters,
    MetricsRegistry,
    MutateOptions,
    Operation,
    ValidateOptions,
    Validator,
    WebhookServerOptions
};
