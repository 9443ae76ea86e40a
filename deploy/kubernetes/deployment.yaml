apiVersion: apps/v1
kind: Deployment
metadata:
  name: contractbot
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: contractbot}
  template:
    metadata:
      labels: {app.kubernetes.io/name: contractbot}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "3000"
    spec:
      # Five seconds of preStop, and then the server gives running work 20.
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      # Or the Service would set variables that begin with CONTRACTBOT_.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: contractbot}
      containers:
        - name: contractbot
          image: contractbot
          ports:
            - {name: http, containerPort: 3000}
          envFrom:
            - secretRef: {name: contractbot} # what the set-up page saved
            - configMapRef: {name: contractbot}
          env:
            # Named, so that no pod starts without it, on a SQLite of its own.
            - name: CONTRACTBOT_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: contractbot-database, key: url}
            # Below the limit, so that Go collects before the kernel kills.
            - {name: GOMEMLIMIT, value: 1700MiB}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {cpu: "2", memory: 2Gi}
          # The port opens once the database is migrated.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Webhooks keep coming until the Ingress has heard that the pod is going.
            preStop:
              sleep: {seconds: 5}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}} # large fetches
