# The jail makes namespaces and mounts in them, which the default seccomp and AppArmor profiles forbid. It mounts a
# /proc of its own, which takes an unmasked one, and that takes `hostUsers: false`. It needs no capability.
#
# A worker listens on no port, so it has no probes. One that cannot run jobs exits, and the servers' metrics count
# the rest. It has two minutes to finish its jobs when told to stop.
#
# A job may take 5 GB. Past its limit, the kernel ends the whole container.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cpu-worker
spec:
  replicas: 3
  selector:
    matchLabels: { app: worker, device: cpu }
  template:
    metadata:
      labels: { app: worker, device: cpu }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 150
      hostUsers: false
      containers:
        - name: worker
          image: warpschool
          args: [worker, --jobs, "2", --nats-url-file, /run/secrets/warpschool/nats-url]
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { memory: 12Gi }
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            seccompProfile: { type: Unconfined }
            appArmorProfile: { type: Unconfined }
            procMount: Unmasked
          volumeMounts:
            - { name: secrets, mountPath: /run/secrets/warpschool, readOnly: true }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - { name: secrets, secret: { secretName: worker } }
        - { name: scratch, emptyDir: {} }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gpu-worker
spec:
  replicas: 1
  # There may be no second GPU for a new pod to start on.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: worker, device: gpu }
  template:
    metadata:
      labels: { app: worker, device: gpu }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 150
      hostUsers: false
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: worker
          image: warpschool
          args: [worker, --jobs, "0", --nats-url-file, /run/secrets/warpschool/nats-url]
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { memory: 8Gi, nvidia.com/gpu: 1 }
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            seccompProfile: { type: Unconfined }
            appArmorProfile: { type: Unconfined }
            procMount: Unmasked
          volumeMounts:
            - { name: secrets, mountPath: /run/secrets/warpschool, readOnly: true }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - { name: secrets, secret: { secretName: worker } }
        - { name: scratch, emptyDir: {} }
