# The admin port asks for no token, so only the monitoring namespace may reach it. Probes come from the node.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: mcpdb
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: mcpdb
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: https
    - ports:
        - port: admin
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
