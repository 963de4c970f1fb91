apiVersion: apps/v1
kind: Deployment
metadata:
  name: cluster-storage-operator
  namespace: openshift-cluster-storage-operator
  annotations:
    include.release.openshift.io/ibm-cloud-managed: "true"
spec:
  replicas: 0 # a stand-in, with nothing to run
  selector:
    matchLabels: {app: cluster-storage-operator}
  template:
    metadata:
      labels: {app: cluster-storage-operator}
    spec:
      containers:
        - name: operator
          image: registry.example.com/storage-operator:1.0.0
