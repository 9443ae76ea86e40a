# Set the image and the public URL here, and the host in ingress.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: contractbot
resources:
  - namespace.yaml
  - deployment.yaml
  - disruption-budget.yaml
  - service.yaml
  - ingress.yaml
images:
  # No image is published: build deploy/Dockerfile, and push it to a registry of your own.
  - name: contractbot
    newName: registry.example.com/contractbot
    newTag: your-tag
configMapGenerator:
  - name: contractbot
    literals:
      - CONTRACTBOT_PUBLIC_URL=https://contracts.example.com
      - CONTRACTBOT_LOG_FORMAT=json
