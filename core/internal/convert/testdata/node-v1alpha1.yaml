apiVersion: kubeadm.k8s.io/v1alpha1
kind: NodeConfiguration
nodeName: worker-1 # as in DNS
token: abcdef.0123456789abcdef
discoveryTimeout: 2m0s
discoveryTokenAPIServers:
- 192.0.2.10:6443
discoveryTokenUnsafeSkipCAVerification: true
