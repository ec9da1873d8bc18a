# The gateway on Kubernetes. docs/deploy.md says what to change, and which two Secrets to make.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: mcpdb
labels:
  - pairs:
      app.kubernetes.io/name: mcpdb
    includeSelectors: true

resources:
  - namespace.yaml
  - deployment.yaml
  - service.yaml
  - scaling.yaml
  - networkpolicy.yaml

# Your project's image, which holds the release in /project/dist.
images:
  - name: project
    newName: registry.example.com/shop
    newTag: "1"

# The name has no hash, so that running gateways reload a change instead of being replaced.
configMapGenerator:
  - name: mcpdb-config
    files:
      - gateway.hcl
      - release.pub # copy it here from the project
    options:
      disableNameSuffixHash: true
