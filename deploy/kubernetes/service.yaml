apiVersion: v1
kind: Service
metadata:
  name: contractbot
spec:
  selector: {app.kubernetes.io/name: contractbot}
  ports:
    - {name: http, port: 80, targetPort: http}
