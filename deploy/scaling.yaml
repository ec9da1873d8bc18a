apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: mcpdb
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: mcpdb
  minReplicas: 2
  # Each server of each replica has a pool of its own, so this also bounds the database's connections.
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 70
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: mcpdb
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: mcpdb
