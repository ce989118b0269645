apiVersion: v1
kind: Service
metadata:
  {{- include "hanenc.metadata" . | nindent 2 }}
spec:
  # It only lists the pods for scraping, and those that are not ready have the most to tell.
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "hanenc.selectorLabels" . | nindent 4 }}
  ports:
    - name: metrics
      port: {{ index .Values.settings "metrics-port" }}
      targetPort: metrics
