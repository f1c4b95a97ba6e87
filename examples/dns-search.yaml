# Adds a DNS search path for each namespace: in shop, "db" also finds db.shop.corp.example.com.
#
# A pod with dnsPolicy: Default has asked for its node's settings, and is left alone.
apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata:
  name: dns-search
spec:
  match:
    namespaces: [shop, "team-*"]
    when: object.spec.dnsPolicy != "Default"
  overlays:
  - name: search
    # After the paths that the pod lists itself.
    onConflict: Append
    pod:
      dnsConfig:
        searches:
        - $cel: object.metadata.namespace + ".corp.example.com"
