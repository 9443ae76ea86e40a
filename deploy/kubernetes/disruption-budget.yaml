apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: contractbot
spec:
  maxUnavailable: 1
  # With the database down no pod is ready, which must not stop a node from draining.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: contractbot}
