# Rules about volumes, each with a pod that it meets. support/volume_cases.py reads this file.
#
#   has        the pod's mounts, or its container's fields
#   injects    the mounts of a volume injection
#   overlay    an overlay, in place of that
#   skipped    the reason, if the rule must be skipped
#   refused    what the API server says to the pod that the rule would have made. Without this it
#              admits that pod, which then fails to start if the rule must be skipped.
#   gate       a feature gate that the case needs
#   unrunnable true if the node tests have no storage or runtime for it
#   podName    in place of a generated one
#
# A mount is "VOLUME PATH [ro] [subPath]", and a device "VOLUME PATH". The pod and the rule get the
# volumes that they name.
volumes:
  config: {configMap: {name: settings}}
  more-config: {configMap: {name: settings}}
  tree: {configMap: {name: settings, items: [{key: key, path: folder/key}]}}
  secret: {secret: {secretName: settings}}
  projected: {projected: {sources: [{configMap: {name: settings}}]}}
  scratch: {emptyDir: {}}
  host-file: {hostPath: {path: /etc/passwd, type: File}}
  host-etc: {hostPath: {path: /etc, type: Directory}}
  locked-claim: {persistentVolumeClaim: {claimName: data, readOnly: true}}
  image: {image: {reference: example.com/data:1}}
  no-image: {image: {}}
  block:
    ephemeral:
      volumeClaimTemplate:
        spec: {accessModes: [ReadWriteOnce], volumeMode: Block, resources: {requests: {storage: 1Gi}}}
  temporary:
    ephemeral:
      volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  webs-claim: {persistentVolumeClaim: {claimName: web-temporary}}
  limits:
    downwardAPI:
      items: [{path: cpu, resourceFieldRef: {containerName: absent, resource: limits.cpu}}]

cases:
  # The kubelet makes a directory as the mount point in a ConfigMap and its like.
  folder-in-config: {has: [config /a ro], injects: [scratch /a/b/c]}
  secret-above-folder: {has: [scratch /a/b], injects: [secret /a ro]}
  items-in-config: {has: [config /a ro], injects: [tree /a/b folder]}
  file-in-config: {has: [config /a], injects: [more-config /a/b key], skipped: ReadOnlyParent}
  file-over-key: {has: [projected /a], injects: [host-file /a/key], skipped: ReadOnlyParent}
  config-above-file: {has: [secret /a/b key], injects: [config /a], skipped: ReadOnlyParent}
  file-in-own-config: {injects: [config /a, secret /a/b key], skipped: ReadOnlyParent}
  folder-in-items: {has: [tree /a folder], injects: [scratch /a/b], skipped: ReadOnlyParent}
  file-in-between: {has: [config /a ro, scratch /a/b], injects: [secret /a/b/c key]}

  folder-in-read-only: {has: [scratch /a ro], injects: [config /a/b], skipped: ReadOnlyParent}
  folder-in-own-empty: {injects: [scratch /a ro, config /a/b], skipped: ReadOnlyParent}
  file-in-own-host: {injects: [host-etc /a ro, config /a/passwd key]}
  folder-in-file: {has: [config /a key], injects: [scratch /a/b], skipped: PathTaken}
  folder-in-claim:
    {has: [locked-claim /a], injects: [scratch /a/b], skipped: ReadOnlyParent, unrunnable: true}
  folder-in-image:
    {has: [image /a], injects: [scratch /a/b], skipped: ReadOnlyParent, gate: ImageVolume, unrunnable: true}

  # Every container has the token under /var/run, and the node's files in /etc.
  above-token: {injects: [secret /run/secrets], skipped: ReadOnlyParent}
  above-token-as-spelled: {injects: [secret /var/run/secrets ro]}
  beside-token: {injects: [secret /run/secrets/ours, scratch /run]}
  file-in-token:
    {injects: [config /var/run/secrets/kubernetes.io/serviceaccount/a key], skipped: ReadOnlyParent}
  above-hosts: {injects: [config /etc], skipped: ReadOnlyParent}
  added-above-token:
    overlay:
      pod:
        initContainers: [{name: added, volumeMounts: [secret /run/secrets]}]
    skipped: ReadOnlyParent
  added-with-file-in-config:
    overlay:
      pod:
        initContainers: [{name: added, volumeMounts: [config /a, secret /a/b key]}]
    skipped: ReadOnlyParent
  added-with-folder-in-config:
    overlay:
      pod:
        initContainers: [{name: added, volumeMounts: [config /a ro, scratch /a/b]}]

  made-read-only:
    has: [scratch /a, config /a/b]
    overlay: {onConflict: Overwrite, container: {volumeMounts: [scratch /a ro]}}
    skipped: ReadOnlyParent
  made-a-config:
    has: [scratch /a, config /a/b key]
    overlay: {onConflict: Overwrite, pod: {volumes: [{name: scratch, configMap: {name: settings}}]}}
    skipped: ReadOnlyParent
  made-a-config-above-folder:
    has: [scratch /a, config /a/b]
    overlay: {onConflict: Overwrite, pod: {volumes: [{name: scratch, configMap: {name: settings}}]}}
  made-a-file:
    has: [config /a key]
    overlay:
      {onConflict: Overwrite, pod: {volumes: [{name: config, hostPath: {path: /etc/passwd, type: File}}]}}
    skipped: SettingConflict

  expands-nothing: {injects: [scratch /a $(POD)], skipped: SettingConflict}
  expands-a-variable: {has: {env: [{name: POD, value: web}]}, injects: [scratch /a $(POD)]}
  limits-of-nobody: {injects: [limits /a], skipped: SettingConflict}
  variable-of-nobody:
    overlay:
      container:
        env: [{name: CPU, valueFrom: {resourceFieldRef: {containerName: absent, resource: limits.cpu}}}]
    skipped: SettingConflict

  env-file-overwritten:
    has:
      volumeMounts: [scratch /a]
      env: [&from-file {name: A, valueFrom: {fileKeyRef: {volumeName: scratch, path: env, key: A}}}]
    overlay: {onConflict: Overwrite, pod: {volumes: [{name: scratch, configMap: {name: settings}}]}}
    skipped: SettingConflict
    refused: emptyDir
    gate: EnvFiles
  env-file-namesake:
    has: {volumeMounts: [scratch /a]}
    overlay:
      pod: {volumes: [{name: scratch, emptyDir: {medium: Memory}}]}
      container: {env: [*from-file]}
    skipped: NameTaken
    gate: EnvFiles
    unrunnable: true
  env-file-missing:
    {overlay: {container: {env: [*from-file]}}, skipped: SettingConflict, refused: volumeName, gate: EnvFiles}
  env-file-of-pod:
    {has: [scratch /a], overlay: {container: {env: [*from-file]}}, gate: EnvFiles, unrunnable: true}
  env-file:
    overlay: {pod: {volumes: [{name: scratch, emptyDir: {}}]}, container: {env: [*from-file]}}
    gate: EnvFiles
    unrunnable: true

  image-without-reference:
    {injects: [no-image /a], skipped: SettingConflict, refused: reference, gate: ImageVolume}
  claim-name-taken:
    {podName: web, has: [webs-claim /a], injects: [temporary /b], skipped: NameTaken, refused: claimName}
  claim-of-ephemeral:
    {podName: web, has: [temporary /a], injects: [webs-claim /b], skipped: NameTaken, refused: claimName}
  claim-name-free: {has: [webs-claim /a], injects: [temporary /b], unrunnable: true}
  block-as-mount: {injects: [block /a], skipped: SettingConflict, unrunnable: true}

  device-twice:
    has: {volumeDevices: [block /dev/a]}
    overlay: {container: {volumeDevices: [block /dev/b]}}
    skipped: SettingConflict
    refused: must be unique
  device-and-mount:
    has: [webs-claim /a]
    overlay: {container: {volumeDevices: [webs-claim /dev/a]}}
    skipped: SettingConflict
    refused: must not already exist
  device-at-mount:
    has: [scratch /a]
    overlay: {container: {volumeDevices: [block /a]}}
    skipped: PathTaken
    refused: must not already exist
  second-device:
    has: {volumeDevices: [webs-claim /dev/a]}
    overlay: {container: {volumeDevices: [block /dev/b]}}
    unrunnable: true
  device-without-claim:
    has: {volumeDevices: [block /dev/a]}
    overlay: {onConflict: Overwrite, pod: {volumes: [{name: block, emptyDir: {}}]}}
    skipped: SettingConflict
    refused: can only use volume source type
