apiVersion: podmutator.dev/v1alpha1
kind: PodMutationTest
metadata: {name: proxy-and-ca}
policies: [../proxy-and-ca.yaml]
cases:
- name: a container's own variable stays
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      labels: {example.com/proxy: "true"}
    spec:
      containers:
      - name: app
        image: web:1
        env: [{name: NO_PROXY, value: .internal}]
  expect:
    spec:
      volumes: [{name: ca-bundle, configMap: {name: ca-bundle}}]
      containers:
      - name: app
        env:
        - {name: NO_PROXY, value: .internal}
        - {name: HTTPS_PROXY, value: "http://proxy.example.com:3128"}
        - {name: SSL_CERT_FILE, value: /etc/ca-bundle/ca.crt}
        volumeMounts: [{name: ca-bundle, mountPath: /etc/ca-bundle}]
- name: a pod with another volume of that name still gets the proxy
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      namespace: shop
      labels: {example.com/proxy: "true"}
    spec:
      volumes: [{name: ca-bundle, secret: {secretName: own}}]
      containers:
      - name: app
        image: web:1
  expect:
    spec:
      containers:
      - name: app
        env: [{name: HTTP_PROXY, value: "http://proxy.example.com:3128"}]
  expectAbsent: ["spec.containers[app].env[SSL_CERT_FILE]"]
  expectSkipped: [NameTaken]
- name: a pod that hasn't opted in is left alone
  manifests: [manifests/web.yaml]
  expectUnchanged: true
