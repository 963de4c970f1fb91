# EBS as an EKS add-on with an IAM role of its own, for Crossplane:
#
#   dunnage export crossplane --cluster-name blue --region eu-west-1 --out clusters/blue
#
# Without the two flags, the result is a template for any cluster.
apiVersion: dunnage.dev/v1alpha1
kind: Stack
metadata:
  name: storage
spec:
  addons:
    - driver: aws-ebs
