apiVersion: v2
name: podmutator
description: Changes Kubernetes pods as PodMutationPolicy resources say
type: application
version: 0.1.0
appVersion: 0.1.0
# The -0 lets in versions such as v1.33.1-eks-1a2b3c, which count as pre-releases.
kubeVersion: ">=1.30.0-0"
keywords: [admission, mutation, operator, pods, webhook]
