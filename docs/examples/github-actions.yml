# Reviews each pull request and puts the review in the run's summary.
# Copy to .github/workflows/, then set the variables REIN_URL and REIN_SHA256 and the secret ANTHROPIC_API_KEY.
name: Review

on: pull_request

permissions:
  contents: read

jobs:
  review:
    # A fork's pull request gets no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Install rein
        env:
          REIN_URL: ${{ vars.REIN_URL }}
          REIN_SHA256: ${{ vars.REIN_SHA256 }}
        shell: bash
        run: |
          curl --fail --silent --show-error --location --output "$RUNNER_TEMP/rein" "$REIN_URL"
          echo "$REIN_SHA256  $RUNNER_TEMP/rein" | sha256sum --check
          chmod +x "$RUNNER_TEMP/rein"

      # The pull request's own hooks, servers and settings are not loaded, and the model can only read.
      - name: Review the change
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          BASE: ${{ github.event.pull_request.base.sha }}
        shell: bash
        run: |
          git diff "$BASE...HEAD" |
            "$RUNNER_TEMP/rein" -p "Review this change. List real faults, each with its file and line." \
              --setting-sources user --tools Read,Grep,Glob --max-turns 40 --max-budget-usd 2 |
            tee -a "$GITHUB_STEP_SUMMARY"
