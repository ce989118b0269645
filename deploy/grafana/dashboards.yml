apiVersion: 1
providers:
  - name: hanenc
    type: file
    options: {path: /etc/grafana/dashboards}
