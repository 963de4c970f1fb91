# The Secrets Store API. Each kind's two versions share one schema, which has the fields of both.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: secretproviderclasses.secrets-store.csi.x-k8s.io
spec:
  group: secrets-store.csi.x-k8s.io
  scope: Namespaced
  names: {kind: SecretProviderClass, plural: secretproviderclasses}
  versions:
    - &version
      name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: Which values a volume holds, and which provider fetches them.
          type: object
          properties:
            spec:
              type: object
              properties:
                provider: {type: string, description: "The provider's name, such as aws, azure, gcp or vault."}
                parameters: &texts {type: object, additionalProperties: {type: string}}
                secretObjects:
                  description: Secrets to keep in step with the mounted values.
                  type: array
                  items:
                    type: object
                    properties:
                      secretName: {type: string}
                      type: {type: string}
                      labels: *texts
                      annotations: *texts
                      data:
                        description: Which mounted file fills which key.
                        type: array
                        items: {type: object, properties: {objectName: {type: string}, key: {type: string}}}
            status:
              type: object
              properties:
                byPod:
                  description: Written only by old drivers.
                  type: array
                  items: {type: object, properties: {id: {type: string}, namespace: {type: string}}}
    - {<<: *version, name: v1alpha1, storage: false, deprecated: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: secretproviderclasspodstatuses.secrets-store.csi.x-k8s.io
spec:
  group: secrets-store.csi.x-k8s.io
  scope: Namespaced
  names: {kind: SecretProviderClassPodStatus, plural: secretproviderclasspodstatuses}
  versions:
    - &version
      name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: The driver's record of what one pod has mounted.
          type: object
          properties:
            status:
              type: object
              properties:
                podName: {type: string}
                secretProviderClassName: {type: string}
                targetPath: {type: string}
                mounted: {type: boolean}
                objects:
                  description: The mounted values, each with its version in the vault.
                  type: array
                  items: {type: object, properties: {id: {type: string}, version: {type: string}}}
    - {<<: *version, name: v1alpha1, storage: false, deprecated: true}
