# Stands in for a network add-on's manifest. The script beside it does its pod's work.
apiVersion: v1
kind: ConfigMap
metadata:
  name: network-add-on
