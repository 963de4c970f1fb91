# EFS for each cluster that Cluster API makes, as a ClusterResourceSet that goes with the cluster's template:
#
#   dunnage export cluster-api --out templates/storage
apiVersion: dunnage.dev/v1alpha1
kind: Stack
metadata:
  name: storage
spec:
  addons:
    - driver: aws-efs
      settings:
        fileSystemId: ${EFS_FILE_SYSTEM_ID}
        credentialsSecret: aws-secret # in the workload cluster's kube-system
