# Copied by hack/generate-chart from config/components/cert-manager/certificates.yaml: do not edit.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: podmutator-self-signed
  namespace: podmutator-system
spec:
  selfSigned: {}
---
# The replicas see a renewed Secret at different moments. A CA that keeps its key lets the API
# server trust the old and the new serving certificate meanwhile.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: podmutator-ca
  namespace: podmutator-system
spec:
  isCA: true
  commonName: podmutator-ca
  duration: 87600h
  secretName: podmutator-ca
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Never
  issuerRef:
    name: podmutator-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: podmutator-ca
  namespace: podmutator-system
spec:
  ca:
    secretName: podmutator-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: podmutator-serving
  namespace: podmutator-system
spec:
  dnsNames: [podmutator.$(PODMUTATOR_NAMESPACE).svc]
  secretName: podmutator-serving
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
  issuerRef:
    name: podmutator-ca
