# A plain TCP balancer will do: TLS ends at the gateway, and a client may meet any replica.
apiVersion: v1
kind: Service
metadata:
  name: mcpdb
spec:
  type: LoadBalancer
  ports:
    - name: https
      port: 443
      targetPort: https
