apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
nodeRegistration:
  name: worker-1 # as in DNS
discovery:
  tlsBootstrapToken: abcdef.0123456789abcdef
  bootstrapToken:
    token: abcdef.0123456789abcdef
    apiServerEndpoint: 192.0.2.10:6443
    unsafeSkipCAVerification: true
timeouts:
  discovery: 2m0s
