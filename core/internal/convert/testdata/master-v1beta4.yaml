# The first control-plane node.
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
etcd:
  local:
    # On the fast disk.
    dataDir: /data/etcd
    extraArgs:
      - name: snapshot-count
        value: "5000" # fewer than the default
    imageRepository: registry.example.net
    imageTag: 3.2.18
kubernetesVersion: v1.11.3
networking:
  podSubnet: 10.244.0.0/16
controlPlaneEndpoint: api.example.net
apiServer:
  extraArgs:
    # For the metrics server.
    - name: enable-aggregator-routing
      value: "true"
    - name: cloud-provider
      value: external
    - name: authorization-mode
      value: "Node,RBAC"
  extraVolumes:
  - name: audit
    hostPath: /var/log/audit
    mountPath: /var/log/audit
    readOnly: false
  - name: policy
    hostPath: /etc/policy
    mountPath: /etc/policy
    readOnly: true
  certSANs:
  - api.example.net
controllerManager:
  extraArgs:
    - name: cloud-provider
      value: external
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint:
  advertiseAddress: 192.0.2.10 # eth1
  bindPort: 6443
bootstrapTokens:
- token: abcdef.0123456789abcdef
  ttl: 0s
nodeRegistration:
  name: cp-1
  taints: []
  kubeletExtraArgs:
    - name: cloud-provider
      value: external
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
maxPods: 64 # small subnet
# This node swaps.
failSwapOn: false
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
mode: ipvs
