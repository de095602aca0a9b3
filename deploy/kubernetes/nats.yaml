# One NATS with no lasting disk will do: servers send again whatever job it loses.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nats
spec:
  replicas: 1
  # Two at once would not know of each other.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: nats }
  template:
    metadata:
      labels: { app: nats }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsUser: 10001
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: nats
          image: nats:2
          args: [--config, /etc/nats/nats.conf, --store_dir, /data, --http_port, "8222"]
          envFrom:
            - secretRef: { name: nats }
          ports:
            - { name: nats, containerPort: 4222 }
          livenessProbe:
            httpGet: { path: /healthz, port: 8222 }
          readinessProbe:
            httpGet: { path: /healthz, port: 8222 }
            periodSeconds: 2
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: configuration, mountPath: /etc/nats, readOnly: true }
            - { name: jobs, mountPath: /data }
      volumes:
        - { name: configuration, configMap: { name: nats } }
        - { name: jobs, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  selector: { app: nats }
  ports:
    - { name: nats, port: 4222 }
