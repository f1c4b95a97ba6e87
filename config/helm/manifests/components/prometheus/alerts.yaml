# Copied by hack/generate-chart from config/components/prometheus/alerts.yaml: do not edit.
# The job label is the Service's name, which the Prometheus Operator gives it.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: podmutator
  namespace: podmutator-system
  labels:
    app.kubernetes.io/name: podmutator
spec:
  groups:
  - name: podmutator
    rules:
    - alert: PodmutatorDown
      expr: absent(up{job="podmutator"} == 1)
      for: 5m
      labels: {severity: critical}
      annotations:
        summary: No replica answers, so new pods are unchanged or refused.

    - alert: PodmutatorHasNoLeader
      expr: max(podmutator_leader) == 0
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: No replica leads, so running pods and the status of policies are not updated.

    - alert: PodmutatorReviewsFailing
      expr: |
        sum(rate(podmutator_reviews_total{result=~"failed|refused|unavailable"}[5m]))
          / sum(rate(podmutator_reviews_total[5m])) > 0.01
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: More than 1% of admission reviews fail.

    # A policy's review waits for the API server's dry runs, and holds up no pod.
    - alert: PodmutatorReviewsSlow
      expr: |
        histogram_quantile(0.99,
          sum by (le) (rate(podmutator_review_duration_seconds_bucket{kind!="policy"}[5m]))) > 1
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: More than 1% of admission reviews take over a second.

    - alert: PodmutatorCacheStale
      expr: max by (resource) (podmutator_cache_age_seconds) > 600
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: A replica has not heard about {{ $labels.resource }} for over ten minutes.

    # The counter appears with the first failure, so rate() needs a second one: a retry gives it.
    - alert: PodmutatorRegistrationFailing
      expr: sum(rate(podmutator_webhook_config_writes_total{result="failed"}[5m])) > 0
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: A webhook configuration can't be written.

    - alert: PodmutatorRegistrationFight
      expr: max(podmutator_webhook_config_fight) == 1
      for: 30m
      labels: {severity: warning}
      annotations:
        summary: Another writer keeps changing a webhook configuration of ours.

    - alert: PodmutatorCertificateExpiring
      expr: min(podmutator_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
      for: 10m
      labels: {severity: critical}
      annotations:
        summary: The serving certificate expires within a week, and has not been renewed.

    - alert: PodmutatorCertificateUnusable
      expr: max(podmutator_certificate_reload_failing) == 1
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: The newest certificate is unusable, so a replica still serves the one before.

    - alert: PodmutatorWritesFailing
      expr: sum by (resource) (rate(podmutator_reconciler_writes_total{result="failed"}[15m])) > 0
      for: 30m
      labels: {severity: warning}
      annotations:
        summary: The API server keeps refusing patches of {{ $labels.resource }}.

    - alert: PodmutatorPodsNeedRecreation
      expr: max by (policy) (podmutator_pods{coverage="needsRecreation", policy!="(tenants)"}) > 0
      for: 1d
      labels: {severity: info}
      annotations:
        summary: Some pods have lacked a change of the policy {{ $labels.policy }} for a day.

    - alert: PodmutatorLeftoverPods
      expr: max by (policy) (podmutator_leftover_pods{policy!="(tenants)"}) > 0
      for: 1d
      labels: {severity: info}
      annotations:
        summary: Some pods have kept a change for a day that {{ $labels.policy }} no longer gives.

    - alert: PodmutatorPolicyNotReady
      expr: min by (policy, reason) (podmutator_policy_ready) == 0
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: "The policy {{ $labels.policy }} is not ready: {{ $labels.reason }}."

    - alert: PodmutatorOlderGenerationInForce
      expr: max by (policy) (podmutator_policy_older_generation_in_force) == 1
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: The last edit of {{ $labels.policy }} has had no effect. An earlier one is in force.

    - alert: PodmutatorInstallationIncomplete
      expr: max by (what) (podmutator_installation_lacks) == 1
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: The installation is older than the operator, which lacks {{ $labels.what }}.
