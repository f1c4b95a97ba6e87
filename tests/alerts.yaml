# Tests for `promtool test rules`. hack/lint makes rules.yaml from the shipped PrometheusRule.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
- name: a healthy pair of replicas raises nothing
  interval: 1m
  input_series:
  - {series: 'up{job="podmutator", pod="a"}', values: 1x60}
  - {series: 'up{job="podmutator", pod="b"}', values: 0x10 1x50}
  - {series: 'podmutator_leader{pod="a"}', values: 0x2 1x58}
  - {series: 'podmutator_leader{pod="b"}', values: 0x60}
  - {series: 'podmutator_reviews_total{kind="pod", result="patched"}', values: 0+1000x60}
  - {series: 'podmutator_reviews_total{kind="binding", result="failed"}', values: 0+1x60}
  - {series: 'podmutator_review_duration_seconds_bucket{le="1"}', values: 0+1000x60}
  - {series: 'podmutator_review_duration_seconds_bucket{le="10"}', values: 0+1001x60}
  - {series: 'podmutator_review_duration_seconds_bucket{le="+Inf"}', values: 0+1001x60}
  - {series: 'podmutator_cache_age_seconds{resource="pods"}', values: 90x60}
  - {series: 'podmutator_webhook_config_writes_total{result="failed"}', values: 1 2 3x58}
  - {series: 'podmutator_webhook_config_writes_total{result="ok"}', values: 0+1x60}
  - {series: podmutator_webhook_config_fight, values: 0x9 1x10 0x39}
  - {series: podmutator_certificate_expiry_timestamp_seconds, values: 2592000x60}
  - {series: podmutator_certificate_reload_failing, values: 0x20 1x2 0x37}
  - series: 'podmutator_reconciler_writes_total{resource="pods", result="outdated"}'
    values: 0+5x60
  - series: 'podmutator_reconciler_writes_total{resource="pods", result="failed"}'
    values: 1 2 3x58
  - {series: 'podmutator_pods{policy="lxcfs", coverage="needsRecreation"}', values: 4x60}
  - series: 'podmutator_review_duration_seconds_bucket{kind="policy", le="1"}'
    values: 0x60
  - series: 'podmutator_review_duration_seconds_bucket{kind="policy", le="10"}'
    values: 0+100x60
  - series: 'podmutator_review_duration_seconds_bucket{kind="policy", le="+Inf"}'
    values: 0+100x60
  - {series: 'podmutator_leftover_pods{policy="lxcfs"}', values: 4x60}
  # A typo that is soon mended, and RBAC that follows the image by a few minutes.
  - series: 'podmutator_policy_ready{policy="tier", reason="Enforcing"}'
    values: 1x9 stale _x2 1x47
  - {series: 'podmutator_policy_ready{policy="tier", reason="Invalid"}', values: _x10 0x2 stale}
  - {series: 'podmutator_policy_older_generation_in_force{policy="tier"}', values: 0x9 1x2 0x47}
  - {series: 'podmutator_installation_lacks{what="controllerrevisions"}', values: 1x10 0x49}
  promql_expr_test:
  - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: []}

- name: no replica can be scraped
  interval: 1m
  input_series:
  - {series: 'up{job="podmutator", pod="a"}', values: 0x10}
  promql_expr_test:
  - expr: &firing >-
      count by (alertname, resource, policy, reason, what) (ALERTS{alertstate="firing"})
    eval_time: 10m
    exp_samples:
    - {labels: '{alertname="PodmutatorDown"}', value: 1}

- name: every other fault raises its alert
  interval: 1m
  input_series:
  - {series: 'up{job="podmutator", pod="a"}', values: 1x1500}
  - {series: 'podmutator_leader{pod="a"}', values: 0x1500}
  - {series: 'podmutator_reviews_total{kind="pod", result="patched"}', values: 0+90x1500}
  - {series: 'podmutator_reviews_total{kind="pod", result="unavailable"}', values: 0+10x1500}
  - {series: 'podmutator_review_duration_seconds_bucket{le="1"}', values: 0+90x1500}
  - {series: 'podmutator_review_duration_seconds_bucket{le="10"}', values: 0+100x1500}
  - {series: 'podmutator_review_duration_seconds_bucket{le="+Inf"}', values: 0+100x1500}
  - {series: 'podmutator_cache_age_seconds{resource="nodes"}', values: 0+60x1500}
  - {series: 'podmutator_webhook_config_writes_total{result="failed"}', values: 1+2x1500}
  - {series: podmutator_webhook_config_fight, values: 1x1500}
  - {series: podmutator_certificate_expiry_timestamp_seconds, values: 518400x1500}
  - {series: podmutator_certificate_reload_failing, values: 1x1500}
  - series: 'podmutator_reconciler_writes_total{resource="pods", result="failed"}'
    values: 1+1x1500
  - {series: 'podmutator_pods{policy="lxcfs", coverage="needsRecreation"}', values: 4x1500}
  - {series: 'podmutator_pods{policy="tier", coverage="upToDate"}', values: 4x1500}
  - {series: 'podmutator_pods{policy="(tenants)", coverage="needsRecreation"}', values: 4x1500}
  - {series: 'podmutator_leftover_pods{policy="(tenants)"}', values: 4x1500}
  - {series: 'podmutator_leftover_pods{policy="deleted"}', values: 2x1500}
  - {series: 'podmutator_policy_ready{policy="lxcfs", reason="Enforcing"}', values: 1x1500}
  - {series: 'podmutator_policy_ready{policy="tier", reason="Invalid"}', values: 0x1500}
  - {series: 'podmutator_policy_older_generation_in_force{policy="lxcfs"}', values: 0x1500}
  - {series: 'podmutator_policy_older_generation_in_force{policy="tier"}', values: 1x1500}
  - {series: 'podmutator_installation_lacks{pod="a", what="crd"}', values: 1x1500}
  - {series: 'podmutator_installation_lacks{pod="a", what="controllerrevisions"}', values: 0x1500}
  promql_expr_test:
  - expr: *firing
    eval_time: 25h
    exp_samples:
    - {labels: '{alertname="PodmutatorHasNoLeader"}', value: 1}
    - {labels: '{alertname="PodmutatorReviewsFailing"}', value: 1}
    - {labels: '{alertname="PodmutatorReviewsSlow"}', value: 1}
    - {labels: '{alertname="PodmutatorCacheStale", resource="nodes"}', value: 1}
    - {labels: '{alertname="PodmutatorRegistrationFailing"}', value: 1}
    - {labels: '{alertname="PodmutatorRegistrationFight"}', value: 1}
    - {labels: '{alertname="PodmutatorCertificateExpiring"}', value: 1}
    - {labels: '{alertname="PodmutatorCertificateUnusable"}', value: 1}
    - {labels: '{alertname="PodmutatorWritesFailing", resource="pods"}', value: 1}
    - {labels: '{alertname="PodmutatorPodsNeedRecreation", policy="lxcfs"}', value: 1}
    - {labels: '{alertname="PodmutatorLeftoverPods", policy="deleted"}', value: 1}
    - {labels: '{alertname="PodmutatorPolicyNotReady", policy="tier", reason="Invalid"}', value: 1}
    - {labels: '{alertname="PodmutatorOlderGenerationInForce", policy="tier"}', value: 1}
    - {labels: '{alertname="PodmutatorInstallationIncomplete", what="crd"}', value: 1}
