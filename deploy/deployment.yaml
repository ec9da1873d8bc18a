apiVersion: apps/v1
kind: Deployment
metadata:
  name: mcpdb
spec:
  # The autoscaler sets the number of replicas.
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # a Service named mcpdb would add MCPDB_* variables
      terminationGracePeriodSeconds: 60 # the gateway fails readiness, waits 5 s, then drains
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: mcpdb
      containers:
        - name: gateway
          image: project
          args: [-C, /etc/mcpdb/config, gateway]
          env:
            - name: DB_PASS_FILE
              value: /etc/mcpdb/database/password
          ports:
            - name: https
              containerPort: 8443
            - name: admin
              containerPort: 9090
          # It fails while any server of the release does, so a bad release stops the rollout.
          startupProbe:
            exec:
              command: [mcpdb, -C, /etc/mcpdb/config, status]
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: admin }
            periodSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet: { path: /healthz, port: admin }
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests: { cpu: 250m, memory: 128Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # Whole volumes, since a subPath mount never sees a change.
          volumeMounts:
            - { name: config, mountPath: /etc/mcpdb/config, readOnly: true }
            - { name: tls, mountPath: /etc/mcpdb/tls, readOnly: true }
            - { name: database, mountPath: /etc/mcpdb/database, readOnly: true }
            - { name: state, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: config
          configMap: { name: mcpdb-config }
        - name: tls
          secret: { secretName: mcpdb-tls, defaultMode: 0440 }
        - name: database
          secret: { secretName: mcpdb-database, defaultMode: 0440 }
        - name: state
          emptyDir: {}
        - name: tmp
          emptyDir: { sizeLimit: 64Mi }
