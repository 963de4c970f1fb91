# A controller in the management cluster, which signs in to AWS with a token of the guest's.
apiVersion: dunnage.dev/v1alpha1
kind: Stack
metadata:
  name: storage
spec:
  hosted:
    namespace: clusters-blue
    clusterID: blue
    priorityClassName: control-plane
    owner: {apiVersion: hypershift.openshift.io/v1beta1, kind: HostedControlPlane, name: blue, uid: 6f0e6d52-8d0b-4b0c-9c59-3b1d3f6f1a11}
  addons:
    - driver: aws-ebs
      settings: {region: eu-west-1, roleArn: "arn:aws:iam::111122223333:role/ebs", serviceMonitor: true}
    - driver: snapshot-controller
      when: {platform: kind}
