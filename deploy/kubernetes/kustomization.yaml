# docs/deploying.md has the steps, which make the secrets and NATS's configuration.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: warpschool
resources: [server.yaml, workers.yaml, nats.yaml, network.yaml]

# Give each the name under which you pushed it.
images:
  - { name: warpschool-server, newName: warpschool-server, newTag: 0.1.0 }
  - { name: warpschool, newName: warpschool, newTag: 0.1.0 }

configMapGenerator:
  - name: server
    literals:
      - WARPSCHOOL_PUBLIC_URL=https://warpschool.example.edu
      # The pods' network. network.yaml says which pods may connect.
      - WARPSCHOOL_TRUSTED_PROXIES=10.244.0.0/16
      - WARPSCHOOL_METRICS_FROM=10.244.0.0/16
      - WARPSCHOOL_NO_ANONYMOUS_RUNS=true
      - WARPSCHOOL_DRAIN_SECONDS=10
      - WARPSCHOOL_DATABASE_URL_FILE=/run/secrets/warpschool/database-url
      - WARPSCHOOL_NATS_URL_FILE=/run/secrets/warpschool/nats-url
