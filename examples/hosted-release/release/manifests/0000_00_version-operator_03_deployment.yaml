apiVersion: apps/v1
kind: Deployment
metadata:
  name: cluster-version-operator
  namespace: openshift-cluster-version
  annotations:
    include.release.openshift.io/ibm-cloud-managed: "true"
spec:
  replicas: 0 # a stand-in, with nothing to run
  selector:
    matchLabels: {app: cluster-version-operator}
  template:
    metadata:
      labels: {app: cluster-version-operator}
    spec:
      containers:
        - name: operator
          image: "{{ .ReleaseImage }}"
