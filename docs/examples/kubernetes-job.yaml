# Runs one task in many repositories, a pod for each, and pushes each change as a branch.
# Fill in the ConfigMap, set `completions` to the number of repositories, and create the secret:
#   kubectl create secret generic rein --from-literal=api-key=... --from-literal=git-token=...
apiVersion: v1
kind: ConfigMap
metadata:
  name: rein-task
data:
  REIN_URL: https://downloads.example.com/rein
  REIN_SHA256: the sum of that file
  TASK: Replace each use of the deprecated log.warn with log.warning.
  BRANCH: rein/log-warning
  REPOSITORIES: |
    https://git.example.com/acme/billing.git
    https://git.example.com/acme/search.git
    https://git.example.com/acme/website.git
  GIT_AUTHOR_NAME: rein
  GIT_AUTHOR_EMAIL: rein@example.com
  GIT_COMMITTER_NAME: rein
  GIT_COMMITTER_EMAIL: rein@example.com
  GIT_CONFIG_COUNT: "1"
  GIT_CONFIG_KEY_0: credential.helper
  GIT_CONFIG_VALUE_0: '!f() { echo username=x-access-token; echo "password=$GIT_TOKEN"; }; f'
  HOME: /tmp
---
apiVersion: batch/v1
kind: Job
metadata:
  name: rein-task
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  # One repository's failure does not stop the others.
  backoffLimitPerIndex: 1
  template:
    spec:
      restartPolicy: Never
      activeDeadlineSeconds: 1800
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      volumes:
        - { name: work, emptyDir: {} }
      # Three steps, so that the one in which the model works never holds the git token.
      initContainers:
        - name: fetch
          image: &image buildpack-deps:trixie-scm
          workingDir: /work
          volumeMounts: &mounts [{ name: work, mountPath: /work }]
          securityContext: &confined { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          envFrom: &task [{ configMapRef: { name: rein-task } }]
          env: &token [{ name: GIT_TOKEN, valueFrom: { secretKeyRef: { name: rein, key: git-token } } }]
          command: &bash [bash, -euo, pipefail, -c]
          args:
            - |
              curl --fail --silent --show-error --location --output rein "$REIN_URL"
              echo "$REIN_SHA256  rein" | sha256sum --check
              chmod +x rein
              read -rd '' -a repositories <<<"$REPOSITORIES" || true
              git clone --depth 1 "${repositories[JOB_COMPLETION_INDEX]}" repository
        - name: agent
          image: *image
          workingDir: /work
          volumeMounts: *mounts
          securityContext: *confined
          envFrom: *task
          env: [{ name: ANTHROPIC_API_KEY, valueFrom: { secretKeyRef: { name: rein, key: api-key } } }]
          resources: { requests: { cpu: 250m, memory: 256Mi }, limits: { memory: 2Gi } }
          command: *bash
          args:
            - |
              cd repository
              ../rein -p "$TASK" --setting-sources user --permission-mode acceptEdits \
                --max-turns 100 --max-budget-usd 5 --output-format json </dev/null
              git add --all
              git diff --cached --binary >../change.patch
      containers:
        - name: push
          image: *image
          workingDir: /work
          volumeMounts: *mounts
          securityContext: *confined
          envFrom: *task
          env: *token
          command: *bash
          args:
            - |
              [ -s change.patch ] || { echo "Nothing to change."; exit; }
              read -rd '' -a repositories <<<"$REPOSITORIES" || true
              # A fresh clone, so that no git hook or setting left in the first one runs beside the token.
              fresh=$(mktemp -d)
              git clone --depth 1 "${repositories[JOB_COMPLETION_INDEX]}" "$fresh"
              git -C "$fresh" apply --index <change.patch
              git -C "$fresh" commit --message "$TASK"
              git -C "$fresh" push origin "HEAD:refs/heads/$BRANCH"
