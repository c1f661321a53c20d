# The first control-plane node.
apiVersion: kubeadm.k8s.io/v1alpha1
kind: MasterConfiguration
api:
  advertiseAddress: 192.0.2.10 # eth1
  bindPort: 6443
  controlPlaneEndpoint: api.example.net
nodeName: cp-1
noTaintMaster: true
token: abcdef.0123456789abcdef
tokenTTL: 0s
cloudProvider: external
authorizationModes:
- Node
- RBAC
imagePullPolicy: Always
etcd:
  # On the fast disk.
  dataDir: /data/etcd
  image: registry.example.net/etcd:3.2.18
  extraArgs:
    snapshot-count: "5000" # fewer than the default
kubernetesVersion: v1.11.3
networking:
  podSubnet: 10.244.0.0/16
apiServerCertSANs:
- api.example.net
apiServerExtraArgs:
  # For the metrics server.
  enable-aggregator-routing: "true"
apiServerExtraVolumes:
- name: audit
  hostPath: /var/log/audit
  mountPath: /var/log/audit
  writable: true
- name: policy
  hostPath: /etc/policy
  mountPath: /etc/policy
featureGates:
  CoreDNS: true
kubeProxy:
  config:
    mode: ipvs
kubeletConfiguration:
  # This node swaps.
  failSwapOn: false
  baseConfig:
    maxPods: 64 # small subnet
