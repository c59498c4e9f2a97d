# A job of four ranks, one to a pod. This manifest has not been run on a cluster.
#
#     openssl rand -hex 32 | kubectl create secret generic transom --from-file=secret=/dev/stdin
#     kubectl apply -f kubernetes.yaml
#
# The image is yours to build: a JDK 25, bash, and the distribution archive unpacked in /opt/transom.
apiVersion: v1
kind: Service
metadata:
  name: stencil
spec:
  # Headless, so that each pod has a name: stencil-0.stencil is rank 0.
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app: stencil
---
apiVersion: batch/v1
kind: Job
metadata:
  name: stencil
spec:
  completionMode: Indexed
  # These two and TRANSOM_SIZE must agree.
  completions: 4
  parallelism: 4
  # A rank that has failed cannot come back.
  backoffLimit: 0
  template:
    metadata:
      labels:
        app: stencil
    spec:
      subdomain: stencil
      restartPolicy: Never
      containers:
        - name: rank
          image: your-transom-image
          command: [/opt/transom/bin/transom, exec, stencil, --size, "4000"]
          env:
            - name: TRANSOM_SIZE
              value: "4"
            - name: TRANSOM_COORDINATOR
              value: stencil-0.stencil
            # Pods may wait for a node or an image.
            - name: TRANSOM_JOIN_TIMEOUT
              value: 10m
            - name: TRANSOM_SECRET
              valueFrom:
                secretKeyRef:
                  name: transom
                  key: secret
          resources:
            requests:
              cpu: "1"
              memory: 1Gi
          volumeMounts:
            - name: shared-memory
              mountPath: /dev/shm
      volumes:
        # Windows live here, and a container's own /dev/shm has only 64 MiB.
        - name: shared-memory
          emptyDir:
            medium: Memory
            sizeLimit: 512Mi
