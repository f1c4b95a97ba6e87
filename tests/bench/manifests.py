"""The objects that the benchmark is made of, as an ordinary cluster has them."""

from typing import Any

from support import REGION, ZONE, container, deployment, node

Json = dict[str, Any]

INSTANCE_TYPE = "node.kubernetes.io/instance-type"
LONGHORN = "driver.longhorn.io"
MOMENT = "2025-01-02T03:04:05Z"
# In a bulky pod, this stands for each value that is the pod's own.
OWN_VALUE, OWN_VALUES = "v" * 64, 80
# Nodes differ in these labels, and so do their pods.
PLACES = [
    {ZONE: "europe-west1-b", REGION: "europe-west1", INSTANCE_TYPE: "n2-standard-16"},
    {ZONE: "europe-west1-c", REGION: "europe-west1", INSTANCE_TYPE: "n2-highmem-8"},
    {ZONE: "us-east-1a", REGION: "us-east-1", INSTANCE_TYPE: "m6i.4xlarge",
     "example.com/cloud": "aws"},
]


def _container(name: str, app: str, port: int) -> Json:
    return container(
        name, f"registry.example.com/retail/{app}:1.42.7",
        args=[f"--config=/etc/{app}/config.yaml"],
        ports=[{"name": f"http-{port}", "containerPort": port}],
        env=[{"name": "SERVICE_NAME", "value": app}],
        resources={"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "256Mi"}},
        volumeMounts=[{"name": "config", "mountPath": f"/etc/{app}", "readOnly": True}])


def application(name: str, namespace: str, replicas: int, containers: int = 1,
                claim: bool = False) -> Json:
    """A Deployment that asks for lxcfs. Its name is in its image, arguments, mounts and volumes."""
    spec: Json = {
        "containers": [_container(f"app-{index}", name, 8080 + index)
                       for index in range(containers)],
        "volumes": [{"name": "config", "configMap": {"name": name}}]}
    if claim:
        spec["volumes"].append({"name": "data", "persistentVolumeClaim": {"claimName": name}})
        spec["containers"][0]["volumeMounts"].append({"name": "data", "mountPath": "/data"})
    return deployment(name, namespace, replicas=replicas, pod_spec=spec,
                      labels={"app.kubernetes.io/version": "1.42.7"},
                      annotations={"initializer.kubernetes.io/lxcfs": "true"})


def bulky_application(name: str, namespace: str, replicas: int, claim: bool = False) -> Json:
    """The same with so many variables that a pod's spec has 9 KB."""
    manifest = application(name, namespace, replicas, claim=claim)
    manifest["spec"]["template"]["spec"]["containers"][0]["env"] += [
        {"name": f"SETTING_{number:02}", "value": OWN_VALUE} for number in range(OWN_VALUES)]
    return manifest


def storage(name: str, namespace: str) -> list[Json]:
    """A Longhorn volume that replicas can share, and its claim."""
    common = {"accessModes": ["ReadWriteMany"], "storageClassName": "longhorn"}
    size = {"storage": "10Gi"}
    return [
        {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name},
         "spec": {**common, "capacity": size, "csi": {"driver": LONGHORN, "volumeHandle": name},
                  "claimRef": {"name": name, "namespace": namespace}}},
        {"apiVersion": "v1", "kind": "PersistentVolumeClaim",
         "metadata": {"name": name, "namespace": namespace},
         "spec": {**common, "resources": {"requests": size}, "volumeName": name}}]


def machine(name: str, place: dict[str, str]) -> Json:
    """A Node, with the labels and annotations that its kubelet would give it."""
    manifest: Json = node(name, {
        "beta.kubernetes.io/arch": "amd64", "beta.kubernetes.io/os": "linux",
        "beta.kubernetes.io/instance-type": place[INSTANCE_TYPE], "kubernetes.io/arch": "amd64",
        **place})
    manifest["metadata"]["annotations"] = {
        "node.alpha.kubernetes.io/ttl": "0",
        "volumes.kubernetes.io/controller-managed-attach-detach": "true",
        "csi.volume.kubernetes.io/nodeid": f'{{"{LONGHORN}":"{name}"}}'}
    return manifest


def _container_status(spec: Json, container_id: str) -> Json:
    return {"name": spec["name"], "image": spec["image"], "ready": True, "started": True,
            "imageID": f"{spec['image'].split(':')[0]}@sha256:{'5d41402abc4b2a76' * 4}",
            "containerID": f"containerd://{container_id}", "restartCount": 0,
            "state": {"running": {"startedAt": MOMENT}}, "resources": spec["resources"],
            "allocatedResources": spec["resources"]["requests"],
            "volumeMounts": [{"name": mount["name"], "mountPath": mount["mountPath"],
                              "readOnly": mount.get("readOnly", False)}
                             for mount in spec["volumeMounts"]]}


def running(pod: Json, address: str, container_id: str) -> Json:
    """The patch of its status that a kubelet sends for a pod that has become ready."""
    kinds = ["PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady"]
    return {"status": {
        "phase": "Running", "startTime": MOMENT, "podIP": address, "podIPs": [{"ip": address}],
        "hostIP": "192.168.10.20", "hostIPs": [{"ip": "192.168.10.20"}],
        "conditions": [{"type": kind, "status": "True", "lastTransitionTime": MOMENT}
                       for kind in kinds],
        "containerStatuses": [_container_status(each, container_id)
                              for each in pod["spec"]["containers"]]}}
