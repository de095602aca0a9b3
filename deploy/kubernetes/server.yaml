# Servers run no user's code, so they keep all of a container's usual limits.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: server
spec:
  replicas: 2
  selector:
    matchLabels: { app: server }
  template:
    metadata:
      labels: { app: server }
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # More than drain-seconds and shutdown-seconds together.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: server
          image: warpschool-server
          envFrom:
            - configMapRef: { name: server }
          ports:
            - { name: http, containerPort: 8080 }
          # A new release may first migrate the database.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 3
            timeoutSeconds: 5
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: secrets, mountPath: /run/secrets/warpschool, readOnly: true }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - { name: secrets, secret: { secretName: server } }
        - { name: scratch, emptyDir: {} }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: server
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: server }
---
apiVersion: v1
kind: Service
metadata:
  name: server
spec:
  selector: { app: server }
  ports:
    - { name: http, port: 80, targetPort: http }
---
# The controller must pass streams on, take bodies of 64 MB, wait 10 minutes for a reply and set X-Forwarded-For.
# That header also keeps /metrics closed.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: server
spec:
  tls:
    - { hosts: [warpschool.example.edu], secretName: certificate }
  rules:
    - host: warpschool.example.edu
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: server, port: { name: http } }
