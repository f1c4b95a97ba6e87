# --tenant-policies as a variable, since those merge by name, whereas an overlay may replace args.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: podmutator
  namespace: podmutator-system
spec:
  template:
    spec:
      containers:
      - name: podmutator
        env:
        - name: PODMUTATOR_TENANT_POLICIES
          value: "true"
