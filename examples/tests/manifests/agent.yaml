apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: opted-in}
spec:
  selector:
    matchLabels: {app: agent}
  template:
    metadata:
      labels: {app: agent}
    spec:
      containers:
      - {name: agent, image: "registry.example.com/agent:1"}
